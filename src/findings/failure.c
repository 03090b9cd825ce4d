#include "findings/failure.h"

#include "base/path.h"
#include "base/quantity.h"
#include "findings/last_success.h"
#include "model/series.h"
#include "report/outcome.h"

static const char *next_commands(const struct measurement *unit)
{
    const char *name = text_shell_word(path_shown(measurement_path(unit)));
    if (unit->outcome == UNIT_UNRANKED)
        return "read the configure step's log; 'nvcc-trace doctor' checks the toolkit and the host "
               "compiler";
    if (!unit->source)
        return text_format("read the linker's message; 'nvcc-trace explain %s' lists the inputs "
                           "and libraries",
                           name);
    if (unit->settings->driver != DRIVER_NVCC)
        return text_format("read the compiler's message; 'nvcc-trace show %s' gives the flags",
                           name);
    return text_format("read the compiler's message; 'nvcc-trace try --all-toolkits %s' tells "
                       "whether another toolkit builds it, and 'nvcc-trace repro %s' packs it for "
                       "a report",
                       name, name);
}

static struct failure describe(const struct inquiry *inquiry, const struct measurement *unit)
{
    const struct explanation *why = finding_explanation(inquiry, unit);
    struct failure failure = {.unit = unit, .differences = last_success_differences(unit)};
    if (!why) {
        failure.cause = "not one that nvcc-trace knows";
        failure.fix = next_commands(unit);
        return failure;
    }
    failure.id = finding_table[why->about.id].name;
    failure.needs_installs = finding_table[why->about.id].needs_installs;
    failure.cause =
        text_format("%s (%s)", text_replace(why->about.message, FILES, why->name), why->evidence);
    failure.fix = why->about.fix;
    failure.is_proven = why->about.is_proven;
    return failure;
}

static struct failure first_explained(struct inquiry inquiry,
                                      const struct measurement_list *failures)
{
    if (!failures->count)
        return (struct failure){0};
    struct config config = config_defaults();
    inquiry.config = &config;
    find_causes_of_failure(&inquiry);
    FOR_EACH (unit, failures)
        if (finding_explanation(&inquiry, *unit))
            return describe(&inquiry, *unit);
    return describe(&inquiry, failures->items[0]);
}

struct failure failure_of_build(const struct recorded_build *build,
                                const struct install_list *installs)
{
    if (!build || build->outcome == BUILD_SUCCEEDED)
        return (struct failure){0};
    struct inquiry inquiry = {.scope = scope_of_build(build), .build = build, .installs = installs};
    struct measurement_list failures = outcome_failures(inquiry.scope);
    if (!failures.count)
        failures = outcome_failed_tests(build);
    return first_explained(inquiry, &failures);
}

struct failure failure_of_unit(const struct measurement *unit, const struct install_list *installs)
{
    struct measurement_list failures = {&unit, unit->outcome == UNIT_FAILED && !unit->interrupted,
                                        0};
    struct measurement_list alone = {&unit, 1, 0};
    return first_explained(
        (struct inquiry){.scope = scope_of_units(unit->build, &alone), .installs = installs},
        &failures);
}

struct strings failure_sentences(const struct failure *failure)
{
    struct strings sentences = {0};
    if (!failure->unit)
        return sentences;
    strings_add(&sentences,
                text_format("%s: %s.",
                            failure->id && !failure->is_proven ? "Likely cause" : "Cause",
                            failure->cause));
    if (failure->differences)
        strings_add(&sentences, text_format("Since %s last built: %s.",
                                            measurement_name(failure->unit), failure->differences));
    strings_add(&sentences, text_format("%s: %s.", failure->id ? "Fix" : "Next", failure->fix));
    return sentences;
}

void failure_report(struct document *document, const struct failure *failure)
{
    struct strings sentences = failure_sentences(failure);
    FOR_EACH (sentence, &sentences)
        document_say(document, "%s", *sentence);
    if (failure->unit)
        document_add_object(
            document, "failure",
            table_of(VALUES(named("source", as_text(failure->unit->source)),
                            named("output", as_text(failure->unit->output)),
                            named("phase", as_text(details_failed_phase(failure->unit))),
                            named("exit_status", as_count(failure->unit->exit_status)),
                            named("finding", as_text(failure->id)),
                            named("cause", as_text(failure->id ? failure->cause : NULL)),
                            named("differences", as_text(failure->differences)),
                            named("fix", as_text(failure->fix)))));
}

/* A tree may also hold what another branch or another entry of a matrix left. */
static bool concerns(const struct recorded_build *failed, const struct recorded_build *judged)
{
    if (!judged || failed == judged)
        return true;
    series_read(judged->history);
    return build_same_line(failed, judged) && series_same(failed, judged);
}

static const char *fix_for(const struct inquiry *inquiry, const struct measurement_list *failures)
{
    FOR_EACH (unit, failures) {
        const struct explanation *why = finding_explanation(inquiry, *unit);
        if (why)
            return why->about.id == FINDING_BUILD_FAILED
                       ? text_format("%s: %s", why->about.message, why->about.fix)
                       : text_format("see %s", finding_table[why->about.id].name);
    }
    return failures->count ? text_format("the cause is not one that nvcc-trace knows: %s",
                                         next_commands(failures->items[0]))
                           : "see the build's own messages, and run it again to its end";
}

static void add_failed_build(struct inquiry *inquiry, const struct measurement_list *failures,
                             struct subject subject, const char *evidence)
{
    const char *message = "the build did not finish";
    if (failures->count || inquiry->build->outcome == BUILD_FAILED)
        message = "the build failed";
    else if (inquiry->build->outcome == BUILD_INTERRUPTED)
        message = "the build was interrupted";
    finding_add(inquiry,
                (struct finding){.id = FINDING_BUILD_FAILED,
                                 .severity = SEVERITY_ERROR,
                                 .message = message,
                                 .cost = "what it did not build was not checked",
                                 .fix = fix_for(inquiry, failures)},
                subject, evidence);
}

void find_failed_build(struct inquiry *inquiry)
{
    const struct recorded_build *build = inquiry->build;
    struct measurement_list all = outcome_failures(inquiry->scope), failures = {0};
    FOR_EACH (unit, &all)
        if (concerns((*unit)->build, build))
            *LIST_ADD(&failures) = *unit;
    FOR_EACH (unit, &failures) {
        const char *differences = last_success_differences(*unit);
        add_failed_build(inquiry, &failures, finding_subject(*unit),
                         text_format("%s%s%s", outcome_of_failure(*unit),
                                     differences ? "; since it last built: " : "",
                                     differences ? differences : ""));
    }
    if (failures.count || !build || !build_is_unfinished(build))
        return;
    struct measurement_list tests = outcome_failed_tests(build);
    add_failed_build(inquiry, &tests, (struct subject){0}, outcome_trouble(build));
}
