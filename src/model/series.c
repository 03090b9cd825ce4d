/* Builds with the same settings share a flavor. A flavor continues the most alike series of its
 * job, unless a rival is there: a flavor that was built at the same commit, or in turns with it. */
#include "model/series.h"

#include "base/arena.h"
#include "base/path.h"
#include "model/project.h"
#include "model/sample.h"

#include <math.h>
#include <string.h>

/* Older builds keep the series that they were given while they were among these. */
enum { NEWEST_BUILDS = 1000 };
enum { RECENT_FLAVORS = 32, RECENT_BUILDS = 64, LARGEST_PROFILE = 64 };

struct flavor {
    const struct recorded_build *first, *last;
    struct sample profile; /* the units that its builds sampled */
    struct hash_map rivals;
    struct flavor *head; /* the first flavor of its series */
};

struct flavors {
    LIST_OF(struct flavor *);
};

/* The unnamed builds of one project and CI job, oldest first, and the flavor of each. */
struct job_history {
    struct build_list builds;
    struct flavors of_build, all;
};

/* Jenkins names each branch's job after that branch. */
static const char *job_of(const struct recorded_build *build)
{
    bool names_branch =
        text_equal(build->ci_system, "jenkins") && text_contains(build->ci_job, "/") &&
        (build->pull_request ||
         text_equal(text_replace(path_base(build->ci_job), "%2F", "/"), build->git_branch));
    return names_branch ? path_folder(build->ci_job) : build->ci_job;
}

static void add_to_profile(struct flavor *flavor, const struct recorded_build *build)
{
    const struct sample *sample = sample_of(build);
    flavor->last = build;
    FOR_EACH (unit, sample) {
        struct sampled_unit *same = NULL;
        FOR_EACH (known, &flavor->profile)
            same = known->target == unit->target ? known : same;
        if (!same && flavor->profile.count < LARGEST_PROFILE)
            *LIST_ADD(&flavor->profile) = *unit;
        /* A failure or a cache hit may have left its tools unknown. */
        else if (same && (unit->archs || !same->archs) &&
                 (unit->host_compiler || !same->host_compiler))
            *same = *unit;
    }
}

static struct flavor *choose_flavor(struct job_history *job, const struct recorded_build *build)
{
    struct flavor *best = NULL;
    struct sample_distance least = {.distance = INFINITY};
    struct hash_map tried = {0};
    for (size_t i = job->of_build.count;
         i-- && tried.count < RECENT_FLAVORS && least.distance > 0;) {
        struct flavor *flavor = job->of_build.items[i];
        if ((*hash_map_at(&tried, hash_number(0, (intptr_t)flavor)))++)
            continue;
        struct sample_distance distance = sample_compare(build, &flavor->profile, flavor->last);
        if (distance.distance < least.distance) {
            least = distance;
            best = flavor;
        }
    }
    if (!best || least.conflicts) {
        best = *LIST_ADD(&job->all) = ARENA_NEW(struct flavor);
        best->first = build;
    }
    add_to_profile(best, build);
    return best;
}

static void make_rivals(struct flavor *a, struct flavor *b)
{
    hash_map_put(&a->rivals, hash_number(0, (intptr_t)b), b);
    hash_map_put(&b->rivals, hash_number(0, (intptr_t)a), a);
}

/* Whether a build of the same branch had this flavor before the build at `end`. Returns its place
 * + 1. */
static size_t earlier_with(const struct job_history *job, size_t end, const struct flavor *flavor)
{
    for (size_t i = end; i-- && end - i <= RECENT_BUILDS;)
        if (job->of_build.items[i] == flavor &&
            build_same_line(job->builds.items[i], job->builds.items[end]))
            return i + 1;
    return 0;
}

/* One return to earlier flags is a revert, unless each flavor has outputs of its own. */
static bool alternate(const struct job_history *job, size_t now, size_t other, bool share_outputs)
{
    size_t before = earlier_with(job, other, job->of_build.items[now]);
    return before && (!share_outputs || earlier_with(job, before - 1, job->of_build.items[other]));
}

static void find_rivals(struct job_history *job, size_t now)
{
    const struct recorded_build *build = job->builds.items[now];
    struct flavor *own = job->of_build.items[now];
    for (size_t i = now; i-- && now - i <= RECENT_BUILDS;) {
        const struct recorded_build *other = job->builds.items[i];
        struct flavor *flavor = job->of_build.items[i];
        if (flavor == own || !build_same_line(build, other) ||
            hash_map_find(&own->rivals, hash_number(0, (intptr_t)flavor)))
            continue;
        bool at_one_commit = text_equal(build->git_commit, other->git_commit);
        if (!at_one_commit && !earlier_with(job, i, own))
            continue;
        struct sample_distance distance = sample_compare(build, sample_of(other), other);
        if (distance.conflicts && (at_one_commit || alternate(job, now, i, distance.shares_target)))
            make_rivals(own, flavor);
    }
}

static bool has_rival_in(const struct job_history *job, const struct flavor *flavor,
                         const struct flavor *head)
{
    FOR_EACH (other, &job->all)
        if (flavor->rivals.count && (*other)->head == head &&
            hash_map_find(&flavor->rivals, hash_number(0, (intptr_t)*other)))
            return true;
    return false;
}

static double distance_between(const struct flavor *flavor, const struct flavor *earlier)
{
    return sample_compare(flavor->first, &earlier->profile, earlier->last).distance;
}

/* When a matrix gains an entry as its flags change, the entry that is most alike continues. */
static bool has_closer_rival(const struct job_history *job, const struct flavor *flavor,
                             const struct flavor *earlier)
{
    FOR_EACH (other, &job->all)
        if (!(*other)->head && hash_map_find(&flavor->rivals, hash_number(0, (intptr_t)*other)) &&
            !has_rival_in(job, *other, earlier->head) &&
            distance_between(*other, earlier) < distance_between(flavor, earlier))
            return true;
    return false;
}

static void continue_series(const struct job_history *job, size_t at)
{
    struct flavor *flavor = job->all.items[at], *head = flavor;
    double least = INFINITY;
    for (size_t i = at; i-- && at - i <= RECENT_FLAVORS;) {
        const struct flavor *earlier = job->all.items[i];
        double distance = distance_between(flavor, earlier);
        if (distance < least && !has_rival_in(job, flavor, earlier->head) &&
            !has_closer_rival(job, flavor, earlier)) {
            least = distance;
            head = earlier->head;
        }
    }
    flavor->head = head;
}

static void name_series(const struct job_history *job, bool keeps_names)
{
    struct hash_map names = {0}, taken = {0};
    for (size_t i = 0; i < job->builds.count; i++) {
        struct recorded_build *build = job->builds.items[i];
        uint64_t series = hash_number(0, (intptr_t)job->of_build.items[i]->head);
        const char *name = hash_map_find(&names, series);
        if (!name && keeps_names && build->series &&
            !(*hash_map_at(&taken, hash_text(0, build->series)))++)
            name = build->series;
        const char *stem = job_of(build) ? job_of(build)
                           : build->root ? path_base(build->root)
                                         : "";
        build->series =
            hash_map_put(&names, series,
                         name ? name : text_format("%s-%.6s", *stem ? stem : "series", build->id));
    }
}

static int likeness_of_runs(const struct recorded_build *a, const struct recorded_build *b)
{
    return 2 * text_equal(a->argv, b->argv) +
           (text_equal(a->host, b->host) && text_equal(a->root, b->root));
}

/* A run that compiled nothing belongs with the build that left its outputs: the last one with the
 * same command, best in the same workspace. */
static void place_idle_build(const struct build_list *builds, size_t at)
{
    struct recorded_build *idle = builds->items[at];
    const struct recorded_build *best = NULL;
    for (size_t i = at; i-- && at - i <= RECENT_BUILDS;) {
        const struct recorded_build *other = builds->items[i];
        if (other->has_work && other->project == idle->project && !other->series_name &&
            !text_order(job_of(other), job_of(idle)) &&
            (!best || likeness_of_runs(other, idle) > likeness_of_runs(best, idle)))
            best = other;
    }
    idle->series = best ? best->series : NULL;
}

void series_assign(struct history *history, const struct build_list *builds)
{
    struct hash_map by_job = {0};
    struct {
        LIST_OF(struct job_history *);
    } jobs = {0};
    size_t skipped = builds->count > NEWEST_BUILDS ? builds->count - NEWEST_BUILDS : 0;
    struct build_list newest = {builds->items + skipped, builds->count - skipped, 0};
    for (size_t i = 0; i < builds->count; i++)
        builds->items[i]->position = i;
    sample_find_volatile(history, &newest);
    project_assign(builds);
    FOR_EACH (each, &newest) {
        struct recorded_build *build = *each;
        uint64_t key = hash_text((uintptr_t)build->project, job_of(build));
        struct job_history *job = hash_map_find(&by_job, key);
        build->series = build->series_name ? build->series_name : build->series;
        if (build->series_name || !build->has_work)
            continue;
        if (!job)
            job = *LIST_ADD(&jobs) = hash_map_put(&by_job, key, ARENA_NEW(struct job_history));
        struct flavor *flavor = choose_flavor(job, build);
        *LIST_ADD(&job->builds) = build;
        *LIST_ADD(&job->of_build) = flavor;
        find_rivals(job, job->builds.count - 1);
    }
    FOR_EACH (job, &jobs) {
        for (size_t i = 0; i < (*job)->all.count; i++)
            continue_series(*job, i);
        name_series(*job, skipped);
    }
    for (size_t i = skipped; i < builds->count; i++)
        if (!builds->items[i]->has_work && !builds->items[i]->series_name)
            place_idle_build(builds, i);
}

const struct build_list *series_read(struct history *history)
{
    if (history->builds)
        return history->builds;
    ARENA_LASTING;
    struct build_list newest_first = build_read_newest(history, UNKNOWN, true);
    history->builds = ARENA_NEW(struct build_list);
    while (newest_first.count)
        *LIST_ADD(history->builds) = newest_first.items[--newest_first.count];
    series_assign(history, history->builds);
    return history->builds;
}

bool series_same(const struct recorded_build *a, const struct recorded_build *b)
{
    return a->project == b->project && text_equal(a->series, b->series);
}
