#include "model/lineage.h"

#include "base/arena.h"
#include "model/commits.h"
#include "model/sample.h"
#include "model/series.h"

#include <math.h>

enum { MOST_ANCESTORS = 5000, RECENT_BUILDS = 100 };

/* The builds that a choice is made from, oldest first. */
struct candidates {
    struct history *history;
    struct build_list builds;
    struct hash_map by_commit; /* to a build_list */
};

static void add_candidate(struct candidates *candidates, struct recorded_build *build)
{
    *LIST_ADD(&candidates->builds) = build;
    if (!build->git_commit)
        return;
    struct build_list *same =
        hash_map_find(&candidates->by_commit, hash_text(0, build->git_commit));
    if (!same)
        same = hash_map_put(&candidates->by_commit, hash_text(0, build->git_commit),
                            ARENA_NEW(struct build_list));
    *LIST_ADD(same) = build;
}

static bool is_before(const struct recorded_build *a, const struct recorded_build *b)
{
    return a->started_at != b->started_at ? a->started_at < b->started_at
                                          : text_order(a->id, b->id) < 0;
}

static bool is_on(const struct recorded_build *build, const char *branch)
{
    return !build->pull_request && text_equal(build->git_branch, branch);
}

/* A run that compiled nothing shows that the outputs were up to date only if it succeeded. */
static bool tells_something(const struct recorded_build *build)
{
    return build->has_work || build->outcome == BUILD_SUCCEEDED;
}

/* How well an earlier build at an ancestor stands for what `build` started from; 0 for not at all.
 * A detached HEAD or a pull request may hold what was never merged. */
static int kinship(const struct recorded_build *earlier, const struct recorded_build *build)
{
    if (!is_before(earlier, build))
        return 0;
    return build_same_line(earlier, build)          ? 3
           : is_on(earlier, build->git_base_branch) ? 2
                                                    : is_on(earlier, earlier->git_branch);
}

static const struct recorded_build *nearest_by_git(const struct candidates *series,
                                                   const struct recorded_build *build)
{
    const char *commit = build->git_commit;
    for (int i = 0; commit && i < MOST_ANCESTORS; i++) {
        const struct build_list *here = hash_map_find(&series->by_commit, hash_text(0, commit));
        const struct recorded_build *best = NULL;
        for (size_t at = 0; here && at < here->count; at++)
            if (kinship(here->items[at], build) >= (best ? kinship(best, build) : 1))
                best = here->items[at];
        if (best)
            return best;
        struct strings parents = commits_parents(series->history, commit);
        commit = parents.count ? parents.items[0] : NULL;
    }
    return NULL;
}

static const char *busiest_branch(const struct build_list *builds)
{
    struct hash_map counts = {0};
    const char *busiest = NULL;
    FOR_EACH (build, builds)
        if (is_on(*build, (*build)->git_branch) &&
            ++*hash_map_at(&counts, hash_text(0, (*build)->git_branch)) >
                hash_map_get(&counts, hash_text(0, busiest)))
            busiest = (*build)->git_branch;
    return busiest;
}

static const struct recorded_build *predecessor(const struct candidates *series,
                                                const struct recorded_build *build, size_t *end)
{
    const struct recorded_build *found = nearest_by_git(series, build);
    while (*end && !is_before(series->builds.items[*end - 1], build))
        --*end;
    for (size_t i = *end; !found && i--;)
        if (build_same_line(series->builds.items[i], build))
            found = series->builds.items[i];
    const char *base = found                    ? NULL
                       : build->git_base_branch ? build->git_base_branch
                                                : busiest_branch(&series->builds);
    for (size_t i = *end; !found && i--;)
        if (is_on(series->builds.items[i], base))
            found = series->builds.items[i];
    return found;
}

struct build_list lineage_of(const struct recorded_build *build)
{
    const struct build_list *all = series_read(build->history);
    struct candidates series = {.history = build->history};
    FOR_EACH (other, all)
        if (series_same(*other, build) && tells_something(*other))
            add_candidate(&series, *other);
    struct build_list lineage = {0};
    for (size_t end = series.builds.count; build; build = predecessor(&series, build, &end))
        *LIST_ADD(&lineage) = (struct recorded_build *)build;
    return lineage;
}

/* What the same command left in the same place is up to date, once a later run of it has succeeded
 * without making it again. */
void lineage_add_workspace(struct build_list *builds, const struct recorded_build *build,
                           const struct recorded_build *previous)
{
    if (!previous || build->outcome != BUILD_SUCCEEDED)
        return;
    const struct build_list *all = series_read(build->history);
    for (size_t i = build->position; i-- > previous->position + 1;) {
        struct recorded_build *other = all->items[i];
        if (other->has_work && series_same(other, build) && text_equal(other->host, build->host) &&
            build_same_command(other, build) &&
            !(other->target_sum && other->target_sum == build->target_sum))
            *LIST_ADD(builds) = other;
    }
}

static void *find_success_since(struct history *history, const void *about)
{
    (void)history;
    const struct recorded_build *failed = about;
    bool *succeeded = ARENA_NEW(bool);
    struct build_list later = build_successes_since(failed);
    FOR_EACH (build, &later)
        if (!*succeeded && build_same_command(*build, failed)) {
            series_read(failed->history);
            *succeeded = series_same(*build, failed);
        }
    return succeeded;
}

bool lineage_succeeded_since(const struct recorded_build *failed)
{
    return *(const bool *)history_once(failed->history, find_success_since, (uintptr_t)failed,
                                       failed);
}

/* Of the nearest ancestors that were built, through any parent, the one that was built last. */
static const struct recorded_build *nearest_ancestor(const struct candidates *candidates,
                                                     const char *start)
{
    const struct recorded_build *best = NULL;
    struct strings pending = {0};
    struct hash_map seen = {0};
    strings_add(&pending, start);
    for (size_t i = 0; start && i < pending.count && i < MOST_ANCESTORS; i++) {
        const struct build_list *here =
            hash_map_find(&candidates->by_commit, hash_text(0, pending.items[i]));
        if (here && (!best || is_before(best, here->items[here->count - 1])))
            best = here->items[here->count - 1];
        struct strings parents =
            here ? (struct strings){0} : commits_parents(candidates->history, pending.items[i]);
        FOR_EACH (parent, &parents)
            if (!(*hash_map_at(&seen, hash_text(0, *parent)))++)
                strings_add(&pending, *parent);
    }
    return best;
}

static struct baseline choose_on_branch(const struct candidates *candidates,
                                        const struct recorded_build *judged, const char *branch)
{
    bool knows_base = judged->git_merge_base && text_equal(judged->git_base_branch, branch) &&
                      !is_on(judged, branch);
    const char *start = knows_base ? judged->git_merge_base : judged->git_commit;
    const struct recorded_build *found = nearest_ancestor(candidates, start);
    if (found && is_on(judged, branch))
        return (struct baseline){
            found, text_format("the build before it on %s, at %.7s", branch, found->git_commit)};
    if (found)
        return (struct baseline){found, text_format("%s at %s %.7s", branch,
                                                    text_equal(found->git_commit, start)
                                                        ? "the merge base,"
                                                        : "the nearest recorded ancestor,",
                                                    found->git_commit)};
    FOR_EACH (build, &candidates->builds)
        found = !found || is_before(*build, judged) ? *build : found;
    return (struct baseline){
        found, text_format("the %s build of %s, since none is on record at an ancestor",
                           found && is_before(found, judged) ? "newest earlier" : "first", branch)};
}

/* The most alike of `builds`, and of equals the newest. Outside CI, a build that replaced another's
 * outputs is meant to be compared with it, even where the two are not of one series. */
static const struct recorded_build *most_alike(const struct build_list *builds,
                                               const struct recorded_build *judged, bool any)
{
    const struct recorded_build *best = NULL;
    double least = INFINITY;
    for (size_t i = builds->count; i-- && builds->count - i <= RECENT_BUILDS;) {
        const struct recorded_build *build = builds->items[i];
        struct sample_distance distance = sample_compare(judged, sample_of(build), build);
        bool may_differ = !judged->ci_system && !judged->series_name && !build->series_name;
        bool fits = any ? distance.shares_source
                        : build->project == judged->project && distance.shares_target &&
                              (may_differ || !distance.conflicts);
        /* There the newest is meant, as after any change of flags. */
        double rank = may_differ && build_same_line(build, judged) && distance.shares_target
                          ? 0
                          : distance.distance;
        if (fits && rank < least) {
            least = rank;
            best = build;
        }
    }
    return best;
}

static struct baseline of_another_series(struct baseline baseline)
{
    baseline.reason = text_format("%s; it is of another series, since this one has no such build",
                                  baseline.reason);
    return baseline;
}

static struct candidates of_series(const struct build_list *builds,
                                   const struct recorded_build *member)
{
    struct candidates candidates = {.history = member->history};
    FOR_EACH (build, builds)
        if (series_same(*build, member))
            add_candidate(&candidates, *build);
    return candidates;
}

struct baseline lineage_baseline_on(const struct recorded_build *judged, const char *branch)
{
    const struct build_list *all = series_read(judged->history);
    struct build_list on_branch = {0};
    FOR_EACH (build, all)
        if (is_on(*build, branch) && tells_something(*build) &&
            (!is_on(judged, branch) || is_before(*build, judged)))
            *LIST_ADD(&on_branch) = *build;
    struct candidates own = of_series(&on_branch, judged);
    if (own.builds.count)
        return choose_on_branch(&own, judged, branch);
    const struct recorded_build *alike = most_alike(&on_branch, judged, false);
    if (!alike)
        return (struct baseline){NULL, text_format("%s has no %sbuild of this series", branch,
                                                   is_on(judged, branch) ? "earlier " : "")};
    struct candidates other = of_series(&on_branch, alike);
    return of_another_series(choose_on_branch(&other, judged, branch));
}

const struct recorded_build *lineage_at_commit_of(const struct recorded_build *other,
                                                  const struct recorded_build *judged)
{
    const struct build_list *all = series_read(other->history);
    const struct recorded_build *found = other;
    FOR_EACH (build, all)
        if (*build != judged && series_same(*build, judged) &&
            text_equal((*build)->git_commit, other->git_commit) && tells_something(*build))
            found = *build;
    return found;
}

struct baseline lineage_near_commit(const struct recorded_build *judged, const char *commit)
{
    const struct build_list *all = series_read(judged->history);
    struct candidates series = {.history = judged->history};
    FOR_EACH (build, all)
        if (*build != judged && series_same(*build, judged) && tells_something(*build))
            add_candidate(&series, *build);
    const struct recorded_build *found = nearest_ancestor(&series, commit);
    if (!found)
        return (struct baseline){
            NULL, text_format("this series has no build at %.7s or before it", commit)};
    return (struct baseline){found,
                             text_equal(found->git_commit, commit)
                                 ? "at the commit that was named"
                                 : text_format("at %.7s, the nearest recorded ancestor of %.7s",
                                               found->git_commit, commit)};
}

struct baseline lineage_previous(const struct recorded_build *judged, bool any)
{
    struct build_list lineage = lineage_of(judged), earlier = {0};
    const struct recorded_build *found = NULL;
    for (size_t i = lineage.count; --i;)
        if (lineage.items[i]->has_work && (!found || build_same_line(lineage.items[i], judged) ||
                                           !build_same_line(found, judged)))
            found = lineage.items[i];
    if (found)
        return (struct baseline){
            found, build_same_line(found, judged) || !found->git_branch
                       ? "the build before it in its series"
                       : text_format("the build of %s that it follows", found->git_branch)};
    const struct build_list *all = series_read(judged->history);
    FOR_EACH (build, all)
        if (is_before(*build, judged) && (any || build_same_line(*build, judged)))
            *LIST_ADD(&earlier) = *build;
    found = most_alike(&earlier, judged, false);
    found = found || !any ? found : most_alike(&earlier, judged, true);
    return found ? of_another_series((struct baseline){found, "an earlier build of the same files"})
                 : (struct baseline){NULL, "its series has no earlier build"};
}

struct baseline lineage_baseline_in(struct history *other, const struct recorded_build *judged)
{
    const struct build_list *all = series_read(other);
    const struct recorded_build *last = build_find(other, "last", NULL), *best = last;
    double least = INFINITY;
    struct hash_map seen = {0};
    for (size_t i = all->count; judged && i--;) {
        const struct recorded_build *build = all->items[i];
        if (!build->has_work || text_equal(build->id, judged->id) ||
            (*hash_map_at(&seen, hash_text((uintptr_t)build->project, build->series)))++)
            continue;
        struct sample_distance apart = sample_compare(judged, sample_of(build), build);
        /* A build that failed early knows so little that nothing would tell it apart. */
        if (build->outcome >= BUILD_FAILED && !apart.shares_source)
            continue;
        double distance = text_equal(build->series_name, judged->series_name) ? -1 : apart.distance;
        best = distance < least ? build : best;
        least = fmin(distance, least);
    }
    return (struct baseline){best, !best ? "nothing was recorded there yet"
                                   : best == last
                                       ? "the last build in that file"
                                       : "the last build in that file of the most alike series"};
}
