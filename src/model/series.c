#include "model/series.h"

#include "base/arena.h"
#include "base/path.h"
#include "model/commits.h"
#include "model/details.h"

#include <string.h>

static void mark_ancestors(struct hash_map *projects, const struct recorded_build *build)
{
    const char *commit = build->git_commit;
    while (commit && !hash_map_find(projects, hash_text(0, commit))) {
        hash_map_put(projects, hash_text(0, commit), build->project);
        struct strings parents = commits_parents(build->history, commit);
        commit = parents.count ? parents.items[0] : NULL;
    }
}

/* Formats 1 and 2 name no project. Such a build is of that of a later one in its folder, or at a
 * commit that follows its own. */
static void fill_in_projects(const struct build_list *newest_first)
{
    struct hash_map projects = {0};
    FOR_EACH (each, newest_first) {
        struct recorded_build *build = *each;
        if (!build->project && build->git_commit)
            build->project = hash_map_find(&projects, hash_text(0, build->git_commit));
        if (!build->project)
            build->project =
                text_or(hash_map_find(&projects, hash_text(1, build->root)), build->root);
        hash_map_put(&projects, hash_text(1, build->root), build->project);
        mark_ancestors(&projects, build);
    }
}

static void *read_builds(struct history *history, const void *unused)
{
    (void)unused;
    struct build_list newest_first = build_read_newest(history, UNKNOWN, true),
                      *builds = ARENA_NEW(struct build_list);
    bool lacks_project = false;
    for (size_t i = newest_first.count; i--;) {
        newest_first.items[i]->position = builds->count;
        lacks_project |= !newest_first.items[i]->project;
        *LIST_ADD(builds) = newest_first.items[i];
    }
    if (lacks_project)
        fill_in_projects(&newest_first);
    return builds;
}

const struct build_list *series_read(struct history *history)
{
    return history_once(history, read_builds, 0, NULL);
}

bool series_same_name(const struct recorded_build *a, const struct recorded_build *b)
{
    if (a->series_name || b->series_name)
        return text_equal(a->series_name, b->series_name);
    return !text_order(a->series_key, b->series_key) && !text_differs(a->old_series, b->old_series);
}

bool series_same(const struct recorded_build *a, const struct recorded_build *b)
{
    return !text_order(a->project, b->project) && series_same_name(a, b);
}

const char *series_describe(const struct recorded_build *build)
{
    const char *name = text_or(build->series_name, build->old_series);
    return text_or(name, text_or(text_after(build->series_key, ", "), "in the project's root"));
}

enum trait { FLAG, TOOLKIT, HOST_COMPILER };

struct distinction {
    const char *language, *text;
    enum trait trait;
};

/* How one build compiled its sources. */
struct compiles {
    struct hash_map by_source;
    struct measurement_list all,
        different; /* The second has one for each set of flags and tools. */
};

static void *read_compiles(struct history *history, const void *build)
{
    (void)history;
    struct compiles *compiles = ARENA_NEW(struct compiles);
    struct hash_map seen = {0};
    compiles->all = measurement_read_all(measurement_select_build(build));
    FOR_EACH (each, &compiles->all) {
        const struct measurement *unit = *each;
        if (!unit->source || unit->outcome == UNIT_UNRANKED)
            continue;
        hash_map_put(&compiles->by_source, measurement_target_key(unit), unit);
        if (!(*hash_map_at(
                &seen, hash_text(unit->flag_set + (uintptr_t)unit->settings, unit->language)))++)
            *LIST_ADD(&compiles->different) = unit;
    }
    return compiles;
}

static const struct compiles *compiles_of(const struct recorded_build *build)
{
    return history_once(build->history, read_compiles, (uintptr_t)build, build);
}

/* UNKNOWN where the record lacks the tool, as that of a cache hit may. */
static int unit_has(const struct measurement *unit, const struct distinction *distinction)
{
    if (distinction->trait == FLAG)
        return details_flag_named(unit, distinction->text) != NULL;
    const char *version = distinction->trait == TOOLKIT ? unit->settings->toolkit_version
                                                        : unit->settings->host_compiler;
    return version ? text_equal(version, distinction->text) : UNKNOWN;
}

static int build_has(const struct recorded_build *build, const struct distinction *distinction)
{
    int has = UNKNOWN;
    FOR_EACH (unit, &compiles_of(build)->different)
        if (text_equal((*unit)->language, distinction->language) &&
            unit_has(*unit, distinction) > has)
            has = unit_has(*unit, distinction);
    return has;
}

static void add_unless_shared(struct distinctions *distinctions, struct distinction new,
                              const struct measurement *other)
{
    if (!new.text || unit_has(other, &new) != 0)
        return;
    FOR_EACH (known, distinctions)
        if (text_equal(known->text, new.text) && text_equal(known->language, new.language))
            return;
    *LIST_ADD(distinctions) = new;
}

static void add_own_traits(struct distinctions *distinctions, const struct measurement *unit,
                           const struct measurement *other)
{
    const char *language = unit->language;
    add_unless_shared(distinctions,
                      (struct distinction){language, unit->settings->toolkit_version, TOOLKIT},
                      other);
    add_unless_shared(distinctions,
                      (struct distinction){language, unit->settings->host_compiler, HOST_COMPILER},
                      other);
    /* Paths differ from one checkout to the next. */
    FOR_EACH (flag, details_flags(unit))
        if (unit->flag_set != other->flag_set && !strchr(flag->spelling, '/'))
            add_unless_shared(distinctions, (struct distinction){language, flag->spelling, FLAG},
                              other);
}

void series_distinguish(struct distinctions *distinctions, const struct recorded_build *a,
                        const struct recorded_build *b)
{
    const struct compiles *first = compiles_of(a), *second = compiles_of(b);
    FOR_EACH (unit, &first->all) {
        const struct measurement *other =
            hash_map_find(&second->by_source, measurement_target_key(*unit));
        if (!other || hash_map_find(&first->by_source, measurement_target_key(*unit)) != *unit ||
            measurement_same_result(*unit, other))
            continue;
        add_own_traits(distinctions, *unit, other);
        add_own_traits(distinctions, other, *unit);
    }
}

bool series_agree(const struct distinctions *distinctions, const struct recorded_build *a,
                  const struct recorded_build *b)
{
    FOR_EACH (distinction, distinctions) {
        int first = build_has(a, distinction), second = build_has(b, distinction);
        if (first != UNKNOWN && second != UNKNOWN && first != second)
            return false;
    }
    return true;
}

const char *series_describe_entry(const struct distinctions *distinctions,
                                  const struct recorded_build *build)
{
    enum { NAMED = 3 };
    struct strings traits = {0};
    FOR_EACH (distinction, distinctions)
        if (build_has(build, distinction) > 0)
            strings_add_once(&traits,
                             text_format("%s%s", distinction->trait == TOOLKIT ? "CUDA " : "",
                                         distinction->text));
    return traits.count ? strings_sample(&traits, NAMED) : "none of those";
}
