#include "findings/last_success.h"

#include "base/path.h"
#include "model/details.h"
#include "model/sample.h"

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
        if (text_equal(flag->effect, "archs") == of_archs &&
            !sample_is_volatile(unit->build, flag->spelling))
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
