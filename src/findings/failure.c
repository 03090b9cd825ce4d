#include "findings/failure.h"

#include "base/file.h"
#include "base/path.h"
#include "model/details.h"
#include "model/series.h"
#include "report/outcome.h"

enum { NAMED_THINGS = 4 };

static void add(struct strings *differences, const char *what, const char *change)
{
    if (change)
        strings_add(differences, text_format("%s %s", what, change));
}

static const char *list_change(struct strings before, struct strings after)
{
    struct strings added = strings_without(&after, &before),
                   removed = strings_without(&before, &after);
    return strings_describe_change(&added, &removed);
}

/* A call that nvcc refused ran no step, so its architectures are known by its flags alone. */
static struct strings flags_of(const struct measurement *unit, bool of_archs)
{
    const struct recorded_flags *flags = details_flags(unit);
    struct strings spellings = {0};
    FOR_EACH (flag, flags)
        if (text_equal(flag->effect, "archs") == of_archs)
            strings_add(&spellings, flag->spelling);
    return spellings;
}

static void add_tools(struct strings *differences, const struct measurement *before,
                      const struct measurement *after)
{
    const char *toolkit =
        text_transition(before->settings->toolkit_version, after->settings->toolkit_version);
    add(differences, "toolkit", toolkit);
    add(differences, "host compiler",
        text_transition(before->settings->host_compiler, after->settings->host_compiler));
    if (toolkit)
        return;
    add(differences, "CUDA headers",
        text_transition(component_version(&before->settings->components, TOOL_HEADERS),
                        component_version(&after->settings->components, TOOL_HEADERS)));
    add(differences, "CUDA runtime",
        text_transition(component_version(&before->settings->components, TOOL_CUDART),
                        component_version(&after->settings->components, TOOL_CUDART)));
}

static void add_headers(struct strings *differences, const struct measurement *unit,
                        const char *state)
{
    struct strings names = {0};
    FOR_EACH (clue, &unit->settings->clues)
        if (text_equal(clue->kind, CLUE_HEADER) && text_equal(clue->detail, state))
            strings_add_once(&names, path_shown(clue->subject));
    if (names.count)
        add(differences, strings_sample(&names, NAMED_THINGS), state);
}

static const char *input_name(const struct object *input)
{
    return input->member ? text_format("%s(%s)", path_shown(input->path), input->member)
                         : path_shown(input->path);
}

static void add_inputs(struct strings *differences, const struct measurement *before,
                       const struct measurement *after, bool has_all)
{
    struct object_list old = {0}, new = {0};
    details_inputs(before, &old);
    details_inputs(after, &new);
    struct hash_map by_name = {0}, kept = {0};
    struct strings added = {0}, changed = {0}, removed = {0};
    FOR_EACH (input, &old)
        hash_map_put(&by_name, hash_text(0, input_name(input)), input);
    FOR_EACH (input, &new) {
        const struct object *same = hash_map_find(&by_name, hash_text(0, input_name(input)));
        *hash_map_at(&kept, hash_text(0, input_name(input))) = 1;
        if (!same || (before->format == after->format && same->digest != input->digest))
            strings_add(same ? &changed : &added, input_name(input));
    }
    FOR_EACH (input, &old)
        if (has_all && !hash_map_get(&kept, hash_text(0, input_name(input))))
            strings_add(&removed, input_name(input));
    add(differences, "new inputs", added.count ? strings_sample(&added, NAMED_THINGS) : NULL);
    add(differences, "no longer", removed.count ? strings_sample(&removed, NAMED_THINGS) : NULL);
    if (changed.count)
        add(differences, strings_sample(&changed, NAMED_THINGS), "changed");
}

static struct strings libraries_of(const struct measurement *link)
{
    struct strings paths = {0};
    FOR_EACH (clue, &link->settings->clues)
        if (text_equal(clue->kind, CLUE_LINKS))
            strings_add(&paths, clue->subject);
    return paths;
}

const char *last_success_differences(const struct measurement *unit)
{
    const struct measurement *before = measurement_last_success(unit);
    struct strings differences = {0};
    if (!before)
        return NULL;
    add_tools(&differences, before, unit);
    add(&differences, "architectures", list_change(flags_of(before, true), flags_of(unit, true)));
    add(&differences, "flags", list_change(flags_of(before, false), flags_of(unit, false)));
    if (measurement_source_differs(before, unit))
        add(&differences, path_shown(unit->source), "edited");
    add_headers(&differences, unit, "edited");
    add_headers(&differences, unit, "gone");
    /* A link that fails early has not looked for its libraries yet. */
    bool has_all_inputs =
        !unit->source && (!unit->exit_status || details_failed_in(unit, PHASE_LINK));
    if (has_all_inputs && before->format == unit->format)
        add(&differences, "libraries", list_change(libraries_of(before), libraries_of(unit)));
    if (!unit->source)
        add_inputs(&differences, before, unit, has_all_inputs);
    add(&differences, "machine", text_transition(before->build->host, unit->build->host));
    if (differences.count)
        return strings_join(&differences, "; ");
    /* Format 1 has no digests that could show an edit. */
    return before->format > 1 && unit->format > 1 ? "nothing recorded differs"
                                                  : "the same tools and flags";
}

static const char *next_commands(const struct measurement *unit)
{
    const char *name = text_shell_word(path_shown(measurement_path(unit)));
    if (measurement_is_jit(unit))
        return "look at the source and the options that the program hands to the compiler";
    if (measurement_is_scan(unit))
        return "'nvcc-trace try --fix' searches for a change that makes it work";
    if (unit->outcome == UNIT_UNRANKED)
        return "read the configure step's log; 'nvcc-trace doctor' checks the toolkit and the host "
               "compiler";
    return text_format("'nvcc-trace try --fix %s' searches for a change that makes it work", name);
}

static const char *error_of(const struct measurement *unit)
{
    const struct clue *error = clue_find(&unit->settings->clues, CLUE_ERROR);
    return error ? error->subject : NULL;
}

static struct failure describe(const struct inquiry *inquiry, const struct measurement *unit)
{
    const struct explanation *why = finding_explanation(inquiry, unit);
    struct failure failure = {
        .unit = unit, .error = error_of(unit), .differences = last_success_differences(unit)};
    if (!why) {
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
    /* What a garbled command takes for a source may be no file. */
    FOR_EACH (unit, failures)
        if ((*unit)->source_digest)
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
    if (failure->error)
        strings_add(&sentences, text_format("First error: %s", failure->error));
    if (failure->cause)
        strings_add(
            &sentences,
            text_format("%s: %s.", failure->is_proven ? "Cause" : "Likely cause", failure->cause));
    if (failure->differences)
        strings_add(&sentences, text_format("Since %s last built: %s.",
                                            measurement_name(failure->unit), failure->differences));
    strings_add(&sentences, text_format("%s: %s.", failure->id ? "Fix" : "Next", failure->fix));
    if (failure->id && failure->unit->outcome == UNIT_FAILED &&
        (!failure->unit->source || file_exists(failure->unit->source)) &&
        !text_contains(failure->fix, "try --fix") &&
        !text_among(failure->id, "out-of-memory disk-full"))
        strings_add(&sentences, text_format("Next: %s.", next_commands(failure->unit)));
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
                            named("cause", as_text(failure->cause)),
                            named("error", as_text(failure->error)),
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
    if (failures->count)
        return next_commands(failures->items[0]);
    return build_progress(inquiry->build) == BUILD_IS_RUNNING
               ? "wait for its end"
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
    else if (build_progress(inquiry->build) == BUILD_IS_RUNNING)
        message = "the build has not finished yet";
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
                         text_format("%s%s%s%s%s", outcome_of_failure(*unit),
                                     error_of(*unit) ? ": " : "", text_or(error_of(*unit), ""),
                                     differences ? "; since it last built: " : "",
                                     text_or(differences, "")));
    }
    if (failures.count || !build || !build_is_unfinished(build))
        return;
    struct measurement_list tests = outcome_failed_tests(build);
    add_failed_build(inquiry, &tests, (struct subject){0}, outcome_trouble(build));
}
