#include "analyze/findings.h"
#include "analyze/gaps.h"
#include "base/quantity.h"
#include "cli/reader.h"
#include "cli/sides.h"
#include "compare/verdict.h"

#include <stdlib.h>

/* A gate that saw nothing has shown nothing, whatever --fail-on says. */
static void add_nothing_recorded(struct table *findings, const struct reader *reader)
{
    const char *scope = reader->scope.description;
    const char *evidence = reader->scope.count
                               ? "every compile failed, came from a cache or ran unseen"
                               : text_format("%s holds no compile or link%s%s", reader->path,
                                             scope ? " for " : "", scope ? scope : "");
    const char *fix =
        reader->scope.count
            ? "keep the database along with the cache, or build once without the cache"
            : "build with 'nvcc-trace make' or 'nvcc-trace run -- COMMAND' first, with the same "
              "NVCC_TRACE_DB";
    table_add(findings,
              VALUES(as_text("nothing-recorded"), as_text("error"),
                     as_text("nothing was recorded that could be checked"), as_text(evidence),
                     as_text("a check that passed now would hide any mistake"), as_text(fix),
                     as_text("[]")));
}

static bool saw_nothing(const struct reader *reader, size_t unjudged)
{
    int64_t sources = db_value(reader->db, "SELECT count(source) FROM scoped", NO_VALUES).integer;
    return !reader->scope.count || (unjudged && (int64_t)unjudged == sources);
}

static void compare_with_baseline(struct reader *reader, const struct arguments *arguments,
                                  struct inquiry *inquiry)
{
    struct snapshot after = sides_open_part(
        reader, (struct scope_request){.build = arguments_value(arguments, "--build", NULL),
                                       .patterns = arguments->operands});
    struct snapshot before =
        sides_open_baseline(reader, arguments_value(arguments, "--baseline", NULL), &after);
    if (!before.db) {
        document_say(&reader->document, "Nothing was compiled since the baseline.");
        return;
    }
    struct comparison comparison = comparison_make(&before, &after, &inquiry->config->regressions);
    if (!comparison.pairs.count)
        cli_fail("%s and the baseline, %s, have no compiled file in common%s", after.description,
                 before.description, sides_note_on_failure(&after));
    document_say(&reader->document, "Against %s: %s", before.description,
                 verdict_sentence(&comparison));
    verdict_add_findings(inquiry, &comparison);
}

static int check(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, FINDINGS_FORMATS);
    struct config config = reader_config(&reader, true);
    const char *fail_on =
        arguments_choice(arguments, "--fail-on", CONFIG_SEVERITIES, config.fail_on.value);
    reader_open(&reader, arguments);
    reader_select(&reader, arguments, (struct scope_request){.patterns = arguments->operands});
    /* The first line is the verdict, which is known last. */
    document_lead(&reader.document, "Check");
    if (reader.scope.count)
        reader_describe_scope(&reader);
    int64_t failed =
        db_value(reader.db, "SELECT count(*) FROM scoped WHERE state = 'failed'", NO_VALUES)
            .integer;
    if (failed)
        document_say(&reader.document, "%s failed to build in the newest try.",
                     quantity_of(failed, "output"));
    size_t unjudged = gaps_report_unjudged(&reader.document, reader.db);
    struct inquiry inquiry = {.db = reader.db, .config = &config};
    if (arguments_value(arguments, "--baseline", NULL) && reader.scope.count)
        compare_with_baseline(&reader, arguments, &inquiry);
    struct table *findings = findings_collect(inquiry);
    bool fails = findings_count(findings, fail_on);
    if (!fails && (fails = saw_nothing(&reader, unjudged)))
        add_nothing_recorded(findings, &reader);

    reader.document.items[0].text =
        text_format("Check %s: %s in %s (--fail-on %s)", fails ? "failed" : "passed",
                    findings_tally(findings), quantity_of(reader.scope.count, "output"), fail_on);
    struct table *summary = table_new("result fail_on outputs covers");
    table_add(summary, VALUES(as_text(fails ? "failed" : "passed"), as_text(fail_on),
                              as_count(reader.scope.count), as_text(reader.scope.description)));
    document_add_object(&reader.document, "summary", summary);
    document_add_findings(&reader.document, findings);
    reader.document.main_table = findings;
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
            {"--baseline", "BUILD", "also fail on regressions against this build or database file"},
            OPTION_BUILD,
            OPTION_DB,
            OPTION_FINDINGS_FORMAT,
            {0}},
    .run = check,
};
