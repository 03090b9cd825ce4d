#include "model/scope.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "model/details.h"
#include "model/lineage.h"
#include "model/scope.sql.h"

#include <sys/param.h>

static struct scope *new_scope(struct history *history, const struct recorded_build *build)
{
    struct scope *scope = ARENA_NEW(struct scope);
    *scope = (struct scope){
        .history = history, .build = build, .description = build ? build_describe(build) : NULL};
    return scope;
}

/* Of several units of one target, the last counts. */
static void add_all(struct scope *scope, struct hash_map *places, struct measurement_list units)
{
    FOR_EACH (unit, &units) {
        if ((*unit)->outcome == UNIT_UNRANKED)
            continue;
        size_t *place = hash_map_at(places, (*unit)->target_id);
        struct target *target = LIST_AT(&scope->targets, place);
        /* Within one build, no earlier build's figures may stand for a failure. */
        *target =
            target_after(*unit, scope->build && (*unit)->outcome == UNIT_FAILED ? target : NULL);
    }
}

static void keep(struct scope *scope, bool (*stays)(const struct target *, const void *),
                 const void *context)
{
    size_t kept = 0;
    FOR_EACH (target, &scope->targets)
        if (stays(target, context))
            scope->targets.items[kept++] = *target;
    scope->targets.count = kept;
}

struct scope *scope_of_units(const struct recorded_build *build,
                             const struct measurement_list *units)
{
    struct scope *scope = new_scope(build->history, build);
    add_all(scope, &(struct hash_map){0}, *units);
    return scope;
}

struct scope *scope_of_build(const struct recorded_build *build)
{
    struct measurement_list units = measurement_read_all(measurement_select_build(build));
    return scope_of_units(build, &units);
}

/* Each map leads to the id of a call, or for `builds` to a count. */
struct tree {
    struct hash_map newest_of_output, newest_of_source, builds;
    const struct measurement *newest;
};

static void note_newest(struct hash_map *newest, const char *path, const struct measurement *unit)
{
    size_t *call = hash_map_at(newest, hash_text(0, path));
    *call = MAX(*call, (size_t)unit->call_id);
}

static bool has_newer(const struct hash_map *newest, const char *path,
                      const struct measurement *unit)
{
    return path && hash_map_get(newest, hash_text(0, path)) > (size_t)unit->call_id;
}

/* What a program compiles as it runs is gone with it, and so counts only for the last build. */
static bool is_still_made(const struct target *target, const void *context)
{
    const struct tree *tree = context;
    const struct measurement *unit = target->latest;
    if (measurement_is_jit(unit))
        return unit->build == tree->newest->build;
    return (!unit->source || file_exists(unit->source)) &&
           !has_newer(&tree->newest_of_output, unit->output, unit);
}

/* An output that is gone gives way to a newer one of its source, or goes with its build. */
static bool has_not_moved(const struct target *target, const void *context)
{
    const struct tree *tree = context;
    const struct measurement *unit = target->latest;
    if (unit->source)
        return !has_newer(&tree->newest_of_source, unit->source, unit) ||
               measurement_is_jit(unit) || file_exists(unit->output);
    return hash_map_get(&tree->builds, hash_text(0, unit->build->id)) ||
           file_exists(unit->output) ||
           (unit->outcome == UNIT_FAILED && unit->output && file_exists(path_folder(unit->output)));
}

static bool has_record(const struct target *target, const void *unused)
{
    (void)unused;
    return target->latest;
}

/* A command that has succeeded since, without trying a file again, no longer needs that compile. */
static void withdraw_old_failures(struct scope *scope)
{
    FOR_EACH (target, &scope->targets)
        if (target->latest->outcome == UNIT_FAILED &&
            lineage_succeeded_since(target->latest->build))
            target->latest = target->made;
    keep(scope, has_record, NULL);
}

static void drop_outdated(struct scope *scope)
{
    struct tree tree = {0};
    struct hash_map outputs_of_source = {0};
    FOR_EACH (target, &scope->targets) {
        if (target->made)
            note_newest(&tree.newest_of_output, target->made->output, target->made);
        ++*hash_map_at(&outputs_of_source, hash_text(0, target->latest->source));
        if (!tree.newest || target->latest->call_id > tree.newest->call_id)
            tree.newest = target->latest;
    }
    keep(scope, is_still_made, &tree);
    FOR_EACH (target, &scope->targets) {
        const struct measurement *unit = target->latest;
        *hash_map_at(&tree.builds, hash_text(0, unit->build->id)) += unit->source != NULL;
        if (unit->source && hash_map_get(&outputs_of_source, hash_text(0, unit->source)) > 1 &&
            (file_exists(unit->output) || text_contains(unit->output, ".tmp")))
            note_newest(&tree.newest_of_source, unit->source, unit);
    }
    keep(scope, has_not_moved, &tree);
}

static const char *describe_tree(const struct scope *scope)
{
    struct hash_map builds = {0};
    double newest = 0;
    FOR_EACH (target, &scope->targets) {
        hash_map_at(&builds, hash_text(0, target->latest->build->id));
        newest = MAX(newest, target->latest->started_at);
    }
    return text_format("the newest record of each output under %s (%s%s)", path_cwd(),
                       builds.count > 1 ? text_format("%zu builds, to ", builds.count) : "",
                       quantity_date(newest));
}

/* A makefile in src/ often links into ../bin, and its binary is what its objects are judged by. */
static void add_links_out_of_tree(struct scope *scope, struct hash_map *places,
                                  struct values folder)
{
    struct hash_map builds = {0};
    FOR_EACH (target, &scope->targets)
        hash_map_at(&builds, hash_text(0, target->latest->build->id))[0] = 1;
    struct measurement_list links =
        measurement_read_all(measurement_select(scope->history, sql_links_elsewhere, folder));
    FOR_EACH (link, &links)
        if (hash_map_get(&builds, hash_text(0, (*link)->build->id)) &&
            !hash_map_get(places, (*link)->target_id) &&
            path_is_under(details_call(*link).cwd, path_cwd()))
            *LIST_ADD(&scope->targets) = target_after(*link, NULL);
}

void scope_find_outdated(struct scope *scope)
{
    FOR_EACH (target, &scope->targets)
        target->is_outdated = target->made && output_was_replaced(target->made);
}

struct scope *scope_under(struct history *history, const char *path)
{
    struct scope *scope = new_scope(history, NULL);
    struct hash_map places = {0};
    struct values folder = VALUES(named("folder", as_text(text_equal(path, "/") ? "" : path)));
    add_all(scope, &places, measurement_read_all(measurement_select(history, sql_in_tree, folder)));
    add_links_out_of_tree(scope, &places, folder);
    withdraw_old_failures(scope);
    drop_outdated(scope);
    return scope;
}

struct scope *scope_of_tree(struct history *history)
{
    struct scope *scope = scope_under(history, path_cwd());
    if (scope->targets.count) {
        scope->description = describe_tree(scope);
        scope_find_outdated(scope);
        return scope;
    }
    const struct recorded_build *last = build_last_here(history);
    if (!last)
        return scope;
    scope = scope_of_build(last);
    scope_find_outdated(scope);
    scope->description = text_format("%s, the last one, since nothing is recorded under %s",
                                     scope->description, path_cwd());
    return scope;
}

static bool is_here(const struct target *target, const void *folder)
{
    return path_is_under(target->latest->source, folder) ||
           path_is_under(target->latest->output, folder);
}

struct scope *scope_of_file(struct history *history, const char *file,
                            const struct recorded_build *build)
{
    struct scope *scope = new_scope(history, build);
    add_all(scope, &(struct hash_map){0},
            measurement_read_all(measurement_select(
                history, sql_of_file,
                VALUES(named("path", as_text(path_canonical(file))), named("ending", as_text(file)),
                       named("build", as_text(build ? build->id : NULL))))));
    bool has_near = false;
    FOR_EACH (target, &scope->targets)
        has_near |= is_here(target, path_cwd());
    /* Of several, those of the working folder's tree are meant. */
    if (has_near)
        keep(scope, is_here, path_cwd());
    scope->description = build ? scope->description : "the newest record";
    return scope;
}

/* What does not start at the working folder may start at any folder. */
struct strings scope_patterns(const struct strings *given)
{
    struct strings patterns = {0};
    FOR_EACH (pattern, given) {
        const char *real = file_is_folder(*pattern) ? path_real(*pattern) : NULL;
        strings_add(&patterns, real ? real : path_canonical(*pattern));
        if (**pattern != '/' && !file_exists(*pattern))
            strings_add(&patterns, text_format("*%s", path_absolute(path_join("/", *pattern))));
    }
    return patterns;
}

bool scope_matches(const struct measurement *unit, const struct strings *patterns, const char *root)
{
    const char *path = unit->source ? unit->project_source : unit->project_output;
    FOR_EACH (pattern, patterns)
        if (path_matches(unit->source, *pattern) || path_matches(unit->output, *pattern) ||
            (path && text_differs(root, unit->build->root) &&
             path_matches(path_absolute(path_join(root, path)), *pattern)))
            return true;
    return !patterns->count;
}

struct narrowing {
    struct strings patterns;
    const char *root;
};

static bool is_wanted(const struct target *target, const void *context)
{
    const struct narrowing *narrowing = context;
    return scope_matches(target->latest, &narrowing->patterns, narrowing->root);
}

void scope_narrow(struct scope *scope, const struct strings *given)
{
    if (!given->count || !scope->description)
        return;
    keep(scope, is_wanted,
         &(struct narrowing){scope_patterns(given), scope->build ? scope->build->root : NULL});
    scope->description = text_format("%s; only %s", scope->description, strings_join(given, ", "));
    scope->members = NULL;
}

struct strings scope_unmatched(const struct scope *scope, const struct strings *given)
{
    struct strings unmatched = {0};
    FOR_EACH (path, given) {
        struct narrowing alone = {scope_patterns(&(struct strings){path, 1, 0}),
                                  scope->build ? scope->build->root : NULL};
        bool matches = false;
        for (size_t i = 0; !matches && i < scope->targets.count; i++)
            matches = is_wanted(&scope->targets.items[i], &alone);
        if (!matches)
            strings_add(&unmatched, *path);
    }
    return unmatched;
}

struct strings scope_known_names(struct history *history)
{
    return db_texts(history->db, sql_known_names, NO_VALUES);
}
