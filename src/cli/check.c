#include "base/path.h"
#include "base/quantity.h"
#include "cli/reader.h"
#include "cli/sides.h"
#include "compare/regressions.h"
#include "findings/findings.h"
#include "report/gaps.h"

#include <stdlib.h>

static size_t count_sources(const struct scope *scope)
{
    size_t sources = 0;
    FOR_EACH (target, &scope->targets)
        sources += target->latest->source != NULL;
    return sources;
}

/* A gate that saw nothing has shown nothing, whatever --fail-on says. */
static void add_nothing_recorded(struct finding_list *findings, const struct reader *reader)
{
    const char *scope = reader->scope->description ? reader->scope->description : path_cwd();
    bool has_sources = count_sources(reader->scope);
    const char *evidence =
        has_sources
            ? "every compile failed, came from a cache or ran unseen"
            : text_format("%s holds no compile%s for %s", reader->path,
                          reader->scope->targets.count ? ", only links," : " or link", scope);
    const char *fix =
        has_sources ? "keep the database along with the cache, or build once without the cache"
                    : "build with 'nvcc-trace make' or 'nvcc-trace run -- COMMAND' first, with the "
                      "same NVCC_TRACE_DB; --build names a build of elsewhere";
    struct finding *finding = LIST_ADD(findings);
    *finding = (struct finding){.id = FINDING_NOTHING_RECORDED,
                                .severity = SEVERITY_ERROR,
                                .message = "nothing was recorded that could be checked",
                                .cost = "a check that passed now would hide any mistake",
                                .fix = fix};
    LIST_ADD(&finding->evidence)->text = evidence;
}

/* What the headline must admit, beside the findings. */
struct doubts {
    size_t unjudged, unmeasured, problems;
    const struct comparison *comparison;
};

static void compare_with_baseline(struct reader *reader, const struct arguments *arguments,
                                  struct inquiry *inquiry, struct doubts *doubts)
{
    struct comparison *comparison =
        sides_compare(reader, arguments_value(arguments, "--baseline", NULL),
                      reader_judged_build(reader), &inquiry->config->regressions);
    doubts->comparison = comparison;
    if (!comparison->before) {
        document_say(&reader->document, "There is no baseline yet: %s.", comparison->reason);
        return;
    }
    sides_need_common(comparison);
    struct strings patterns = scope_patterns(&arguments->operands);
    comparison_narrow(comparison, &patterns);
    struct verdict verdict = verdict_of(comparison);
    const char *kernels = kernel_changes_describe(&verdict.kernels);
    document_say(&reader->document, "Against %s: %s", verdict_baseline(&verdict),
                 verdict_sentence(&verdict));
    if (kernels)
        document_say(&reader->document, "%s", kernels);
    document_add_object(&reader->document, "baseline",
                        table_of(VALUES(named("build_id", as_text(comparison->before->build->id)),
                                        named("reason", as_text(comparison->reason)),
                                        named("verdict", as_text(verdict_name(verdict.kind))),
                                        named("sentence", as_text(verdict_sentence(&verdict))))));
    regressions_add(inquiry, &verdict);
    doubts->unmeasured = (size_t)verdict.unmeasured;
}

static const char *describe_doubts(const struct doubts *doubts, const struct recorded_build *build)
{
    struct buffer text = {0};
    if (build && build->outcome >= BUILD_FAILED)
        buffer_add(&text, build->outcome == BUILD_FAILED ? "; the build failed"
                                                         : "; the build was interrupted");
    else if (build && build_is_unfinished(build))
        buffer_add(&text, "; the build did not finish");
    if (doubts->unjudged)
        buffer_format(&text, "; %s not judged in full",
                      quantity_of((long long)doubts->unjudged, "file"));
    if (doubts->unmeasured)
        buffer_format(&text, "; %s not measured",
                      quantity_of((long long)doubts->unmeasured, "file"));
    if (doubts->problems)
        buffer_add(&text, "; the record is incomplete");
    if (doubts->comparison && !doubts->comparison->before)
        buffer_add(&text, "; no baseline yet");
    return buffer_text(&text);
}

static const char *result_word(bool fails, const struct recorded_build *build)
{
    if (fails)
        return "failed";
    return build && build_is_unfinished(build) ? "waived" : "passed";
}

static struct table *summary_of(const struct reader *reader, const struct recorded_build *build,
                                const struct doubts *doubts, const char *fail_on, bool fails)
{
    return table_of(VALUES(named("result", as_text(result_word(fails, build))),
                           named("fail_on", as_text(fail_on)),
                           named("outputs", as_count((int64_t)reader->scope->targets.count)),
                           named("covers", as_text(reader->scope->description)),
                           named("outcome", as_text(build_outcome_name(build))),
                           named("not_judged", as_count((int64_t)doubts->unjudged)),
                           named("not_measured", as_count((int64_t)doubts->unmeasured)),
                           named("sentence", as_text(reader->document.items[0].text))));
}

static int check(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, FINDINGS_FORMATS);
    reader.judges = true;
    struct config config = reader_config(&reader, true);
    const char *fail_on =
        arguments_choice(arguments, "--fail-on", CONFIG_SEVERITIES, config.fail_on.value);
    reader_open(&reader, arguments);
    /* The gate has a finding for a scope without a compile. */
    reader.takes_any_path = true;
    reader_select(&reader, arguments);
    const struct recorded_build *build = reader_judged_build(&reader);
    size_t outputs = reader.scope->targets.count;
    /* The first line is the verdict, which is known last. */
    document_lead(&reader.document, "Check");
    reader_lead_with_failure(&reader);
    struct doubts doubts = {.problems = outputs ? reader_describe_scope(&reader) : 0};
    if (outputs && build && build->outcome == BUILD_UNKNOWN && !build_is_unfinished(build))
        document_say(&reader.document,
                     "Nobody saw the build end, so this judges what was recorded.");
    doubts.unjudged = gaps_report_unjudged(&reader.document, reader.scope);
    struct inquiry inquiry = {.scope = reader.scope, .build = build, .config = &config};
    if (arguments_value(arguments, "--baseline", NULL) && outputs && build)
        compare_with_baseline(&reader, arguments, &inquiry, &doubts);
    struct finding_list findings = findings_collect(inquiry);
    bool fails = findings_count(&findings, names_find(&severity_names, fail_on));
    if (!fails && doubts.unjudged == count_sources(reader.scope)) {
        add_nothing_recorded(&findings, &reader);
        fails = true;
    }

    reader.document.items[0].text = text_format(
        "Check %s: %s in %s%s (--fail-on %s)", result_word(fails, build), findings_tally(&findings),
        quantity_of((long long)outputs, "output"), describe_doubts(&doubts, build), fail_on);
    document_add_object(&reader.document, "summary",
                        summary_of(&reader, build, &doubts, fail_on, fails));
    reader.document.main_table = findings_table(&findings);
    document_add_findings(&reader.document, reader.document.main_table);
    reader_finish(&reader);
    return fails ? EXIT_CHECK_FAILED : EXIT_SUCCESS;
}

const struct cli_command command_check = {
    .name = "check",
    .operands = "[PATH...]",
    .summary = "Fail if the build has findings or breaks the rules of .nvcc-trace.yaml",
    .example = "nvcc-trace check --fail-on error --format github",
    .options =
        (const struct cli_option[]){
            {"--fail-on", "error|warning|note|never",
             "the least severity that fails; by default the config's, or warning"},
            {"--baseline", "BUILD",
             "also fail on regressions against this branch, build or database file"},
            OPTION_NO_MASK,
            OPTION_BUILD,
            OPTION_DB,
            OPTION_FINDINGS_FORMAT,
            {0}},
    .run = check,
};
