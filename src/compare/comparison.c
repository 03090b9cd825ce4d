#include "compare/comparison.h"

#include "compare/causes.h"
#include "compare/noise.h"
#include "model/series.h"

#include <math.h>
#include <string.h>

enum { LEAST_REPEATS = 5 };

/* A state holds records from the builds before it. Those that the baseline has too, and those of
 * the base branch, are not the judged build's doing. */
static bool is_inherited(const struct comparison *comparison, const struct match *match)
{
    const struct recorded_build *judged = comparison->after->build,
                                *base = comparison->before->build;
    const struct measurement *old = match->before.latest, *new = match->after.latest;
    if (!new || new->build == judged)
        return false;
    return (old && old->call_id == new->call_id) ||
           (build_same_line(new->build, base) &&
            (!build_same_line(base, judged) || new->build->started_at <= base->started_at));
}

static void add_usage(struct usage *sum, const struct measurement *unit)
{
    sum->wall_s += unit ? unit->usage.wall_s : 0;
    sum->cpu_s += unit ? measurement_cpu_s(unit) : 0;
}

static void add_up(struct comparison *comparison, const struct strings *patterns)
{
    memset(comparison->counts, 0, sizeof comparison->counts);
    comparison->sum_before = comparison->sum_after = (struct usage){0};
    comparison->not_rebuilt = 0;
    comparison->not_rebuilt_s = 0;
    FOR_EACH (pair, &comparison->pairs) {
        comparison->counts[pair->kind]++;
        add_usage(&comparison->sum_before, pair->before);
        add_usage(&comparison->sum_after, pair->after);
    }
    FOR_EACH (match, &comparison->matches) {
        const struct target *target = &match->after;
        if (!is_inherited(comparison, match) ||
            !scope_matches(target->latest, patterns, comparison->after->build->root))
            continue;
        comparison->not_rebuilt++;
        comparison->not_rebuilt_s += target->measured ? fmax(target->measured->usage.wall_s, 0) : 0;
    }
}

static uint64_t flags_change_key(const struct pair *pair)
{
    return hash_number(pair->old.latest->flag_set, (int64_t)pair->new.latest->flag_set);
}

static void find_idle_flags(struct pair_list *pairs)
{
    struct hash_map idle = {0};
    FOR_EACH (pair, pairs)
        if (pair->is_same_work)
            hash_map_put(&idle, flags_change_key(pair), pair);
    FOR_EACH (pair, pairs)
        pair->has_idle_flags =
            pair->kind == PAIR_TIMED && hash_map_find(&idle, flags_change_key(pair));
}

/* Changes that are each too short to count may add up. */
static void find_what_counts(struct comparison *comparison)
{
    double before_s = 0, after_s = 0;
    FOR_EACH (pair, &comparison->pairs)
        if (pair_is_within_noise(pair)) {
            before_s += measurement_cpu_s(pair->before);
            after_s += measurement_cpu_s(pair->after) / pair->pace;
        }
    bool add_up = noise_direction(before_s, after_s, comparison->margin, comparison->thresholds);
    FOR_EACH (pair, &comparison->pairs) {
        pair->counts = pair->direction || (add_up && !pair->is_same_work);
        if (pair->direction)
            causes_find(pair);
    }
}

static uint64_t cause_key(const struct pair *pair, const struct cause *cause)
{
    return hash_number(hash_text(flags_change_key(pair), cause->subject), cause->change_s > 0);
}

/* Chance moves one file's phase, but not that of most files in the same direction. So a change
 * that repeats needs no margin. */
static void find_phase_causes(struct comparison *comparison)
{
    struct hash_map counts = {0};
    FOR_EACH (pair, &comparison->pairs) {
        if (!pair_is_within_noise(pair))
            continue;
        causes_find_in_phases(pair, 0, comparison->thresholds);
        ++*hash_map_at(&counts, flags_change_key(pair));
        FOR_EACH (cause, &pair->causes)
            ++*hash_map_at(&counts, cause_key(pair, cause));
    }
    FOR_EACH (pair, &comparison->pairs) {
        bool repeats = true;
        FOR_EACH (cause, &pair->causes) {
            size_t times = hash_map_get(&counts, cause_key(pair, cause));
            repeats &=
                times >= LEAST_REPEATS && 2 * times > hash_map_get(&counts, flags_change_key(pair));
        }
        if (repeats || !pair_is_within_noise(pair))
            continue;
        pair->causes.count = 0;
        causes_find_in_phases(pair,
                              comparison->margin < 0 ? NOISE_USUAL_MARGIN : comparison->margin,
                              comparison->thresholds);
    }
}

void comparison_make(struct comparison *comparison, const struct scope *before,
                     const struct scope *after, const struct thresholds *thresholds)
{
    comparison->before = before;
    comparison->after = after;
    comparison->thresholds = thresholds;
    comparison->pairs.count = 0;
    pairing_match(before, after, &comparison->matches);
    FOR_EACH (match, &comparison->matches)
        if (!is_inherited(comparison, match))
            *LIST_ADD(&comparison->pairs) = pair_of(match, &comparison->matches);
    FOR_EACH (pair, &comparison->pairs)
        if (!comparison->spans_commits)
            pair_doubt_baseline(pair, before);
    comparison->margin = noise_judge(&comparison->pairs, before, thresholds);
    find_idle_flags(&comparison->pairs);
    find_what_counts(comparison);
    find_phase_causes(comparison);
    add_up(comparison, &(struct strings){0});
}

void comparison_narrow(struct comparison *comparison, const struct strings *patterns)
{
    size_t kept = 0;
    FOR_EACH (pair, &comparison->pairs)
        if (scope_matches(pair_subject(pair), patterns, comparison->after->build->root))
            comparison->pairs.items[kept++] = *pair;
    comparison->pairs.count = kept;
    add_up(comparison, patterns);
}

bool comparison_has_common(const struct comparison *comparison)
{
    FOR_EACH (match, &comparison->matches)
        if (match->presence == IN_BOTH)
            return true;
    return false;
}

/* Its time without that of waiting for a core or the disk. */
static double working_s(const struct measurement *unit)
{
    return unit ? fmin(unit->usage.wall_s, measurement_cpu_s(unit)) : 0;
}

double comparison_own_change_s(const struct pair *pair)
{
    if (pair->kind != PAIR_TIMED)
        return working_s(pair->after) / pair->pace - working_s(pair->before);
    if (!pair->counts)
        return 0;
    return measurement_wall_per_cpu(pair->after) *
           (measurement_cpu_s(pair->after) / pair->pace - measurement_cpu_s(pair->before));
}
