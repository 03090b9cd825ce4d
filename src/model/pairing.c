#include "model/pairing.h"

#include "base/arena.h"
#include "base/path.h"
#include "model/members.h"

#include <string.h>

struct pairing {
    struct match_list *matches;
    struct target_list left; /* The targets of the earlier side; one that is taken is zeroed. */
};

/* 0 for a target that this rule cannot match. `moved` is its side's moved folder, or NULL. */
typedef uint64_t match_rule(const struct measurement *unit, const char *moved);

uint64_t pairing_source_key(const struct measurement *unit)
{
    return unit->source ? hash_text(0, unit->project_source)
                        : hash_text(1, path_base(measurement_path(unit)));
}

static uint64_t by_target(const struct measurement *unit, const char *moved)
{
    (void)moved;
    return measurement_target_key(unit);
}

/* With several outputs of one source, the ends of their paths tell which is which. */
static uint64_t with_output_ending(const struct measurement *unit, int parts)
{
    const char *output = text_or(unit->output, ""), *ending = output + strlen(output);
    while (ending > output && (*--ending != '/' || --parts))
        continue;
    return hash_text(pairing_source_key(unit), ending);
}

static uint64_t by_output_folder(const struct measurement *unit, const char *moved)
{
    (void)moved;
    return with_output_ending(unit, 2);
}

static uint64_t by_output_name(const struct measurement *unit, const char *moved)
{
    (void)moved;
    return with_output_ending(unit, 1);
}

static uint64_t by_source(const struct measurement *unit, const char *moved)
{
    (void)moved;
    return pairing_source_key(unit);
}

static uint64_t by_name_and_contents(const struct measurement *unit, const char *moved)
{
    (void)moved;
    return unit->source_digest ? hash_text(unit->source_digest, path_base(unit->source)) : 0;
}

static uint64_t by_contents(const struct measurement *unit, const char *moved)
{
    (void)moved;
    return unit->source_digest;
}

static uint64_t by_place_in_moved_folder(const struct measurement *unit, const char *moved)
{
    return path_is_under(unit->source, moved) ? hash_text(0, unit->source + strlen(moved)) : 0;
}

/* Pairs the targets that are left, where the rule gives one of each side the same key. */
static void match_by(struct pairing *pairing, match_rule *rule)
{
    struct hash_map earlier = {0}, later = {0};
    const char *from = pairing->matches->moved_from, *to = pairing->matches->moved_to;
    FOR_EACH (target, &pairing->left)
        if (target->latest && rule(target->latest, from)) {
            size_t *place = hash_map_at(&earlier, rule(target->latest, from));
            *place = *place ? SIZE_MAX : (size_t)(target - pairing->left.items) + 1;
        }
    FOR_EACH (match, pairing->matches)
        if (earlier.count && !match->before.latest && rule(match->after.latest, to))
            ++*hash_map_at(&later, rule(match->after.latest, to));
    FOR_EACH (match, pairing->matches) {
        uint64_t key = later.count && !match->before.latest ? rule(match->after.latest, to) : 0;
        size_t place = key && hash_map_get(&later, key) == 1 ? hash_map_get(&earlier, key) : 0;
        if (!place || place == SIZE_MAX || !pairing->left.items)
            continue;
        match->before = pairing->left.items[place - 1];
        pairing->left.items[place - 1] = (struct target){0};
    }
}

/* A file that is the same in two places shows where its neighbours went, edited or not. */
static void find_moved_folder(struct match_list *matches)
{
    FOR_EACH (match, matches) {
        const struct measurement *a = match->before.latest, *b = match->after.latest;
        if (!a || !text_differs(a->project_source, b->project_source))
            continue;
        const char *from = a->source, *to = b->source;
        while (text_equal(path_base(from), path_base(to)) && from[1] && to[1]) {
            from = path_folder(from);
            to = path_folder(to);
        }
        matches->moved_from = from;
        matches->moved_to = to;
        return;
    }
}

bool pairing_source_is_gone(const struct measurement *unit, const struct recorded_build *later)
{
    return unit->source && later &&
           (build_misses(later, unit->project_source) ||
            (build_tracks(later, unit->project_source) == 0 &&
             build_tracks(unit->build, unit->project_source) == 1));
}

/* A generated source is in no commit, so there only the links can tell. */
static bool commit_lacked(const struct measurement *unit, const struct recorded_build *earlier)
{
    if (!unit->source || !earlier || build_tracks(earlier, unit->project_source) != 0)
        return earlier && unit->source && build_misses(earlier, unit->project_source);
    return build_tracks(unit->build, unit->project_source) == 1;
}

/* Whether a binary of `with` took the unit, which the same binary of `without` did not. That link
 * shows nothing if it is older than the source, as when `last` failed before it could link. */
static bool only_linked_in(const struct measurement *unit, const struct link_contents *with,
                           const struct link_contents *without, const struct recorded_build *last)
{
    const struct measurement *link = link_contents_find(with, unit);
    const struct measurement *other = link ? link_contents_namesake(without, link) : NULL;
    if (!other || link_contents_find(without, unit))
        return false;
    return !unit->source || !last || build_tracks(last, unit->project_source) != 1 ||
           build_tracks(other->build, unit->project_source) != 0;
}

static void judge_presence(struct match_list *matches, const struct scope *before,
                           const struct scope *after)
{
    struct link_contents earlier = {0}, later = {0};
    bool is_read = false;
    FOR_EACH (match, matches) {
        const struct measurement *a = match->before.latest, *b = match->after.latest;
        if (a && b)
            continue;
        if (!is_read) {
            link_contents_add_all(&earlier, &before->targets);
            link_contents_add_all(&later, &after->targets);
            is_read = true;
        }
        if (b &&
            (only_linked_in(b, &later, &earlier, before->build) || commit_lacked(b, before->build)))
            match->presence = IS_NEW;
        else if (a && (only_linked_in(a, &earlier, &later, after->build) ||
                       pairing_source_is_gone(a, after->build)))
            match->presence = IS_REMOVED;
        else
            match->presence = IS_UNPAIRED;
    }
}

static bool is_same_target(const struct measurement *a, const struct measurement *b)
{
    return a->target_id == b->target_id && a->project_source == b->project_source;
}

void pairing_match(const struct scope *before, const struct scope *after,
                   struct match_list *matches)
{
    static match_rule *const rules[] = {by_target, by_output_folder, by_output_name, by_source,
                                        by_name_and_contents};
    struct pairing pairing = {.matches = matches};
    *matches = (struct match_list){.items = matches->items, .capacity = matches->capacity};
    FOR_EACH (target, &after->targets)
        *LIST_ADD(matches) = (struct match){.after = *target};
    /* Two states of one series mostly have their targets in the same order. */
    FOR_EACH (target, &before->targets) {
        size_t i = (size_t)(target - before->targets.items);
        if (i < matches->count && is_same_target(target->latest, matches->items[i].after.latest))
            matches->items[i].before = *target;
        else
            *LIST_ADD(&pairing.left) = *target;
    }
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        match_by(&pairing, rules[i]);
    if (pairing.left.count)
        find_moved_folder(matches);
    match_by(&pairing, by_place_in_moved_folder);
    match_by(&pairing, by_contents);
    FOR_EACH (target, &pairing.left)
        if (target->latest)
            *LIST_ADD(matches) = (struct match){.before = *target};
    judge_presence(matches, before, after);
}
