#include "compare/noise.h"

#include "base/arena.h"
#include "model/costs.h"
#include "model/details.h"

#include <math.h>

enum {
    SURE_COMPILES = 4,
    LEAST_MOVES = 8,
    ENOUGH_MOVES = 60,
    PAST_COMPILES = 12,
    MOST_PREPROCESSED = 40,
    MOST_TARGETS = 200
};

static const double least_same_work_s = 1, least_preprocess_s = 0.1, least_compile_s = 0.2;
static const double same_text_share = 0.02;
/* For a normal distribution this is four standard deviations. */
static const double median_moves = 6;

/* The work that two builds have in common, in seconds of CPU time. */
struct yardstick {
    double same[2], preprocess[2];
    int same_count, preprocessed;
};

static struct yardstick *yardstick_for(struct noise *noise, const struct pair *pair)
{
    uint64_t key =
        hash_number((uintptr_t)pair->before->build, (int64_t)(uintptr_t)pair->after->build);
    struct yardstick *found = hash_map_find(&noise->paces, key);
    return found ? found : hash_map_put(&noise->paces, key, ARENA_NEW(struct yardstick));
}

/* A macro that holds a commit's id changes the input digest, and nothing that takes time. */
static bool measures_pace(const struct pair *pair)
{
    if (pair->kind != PAIR_TIMED || pair->before->call_id == pair->after->call_id ||
        pair->before->usage.cpu_s <= 0 || pair->after->usage.cpu_s <= 0)
        return false;
    return pair->difference == SAME_WORK ||
           (pair->before->text_digest && pair->before->text_digest == pair->after->text_digest &&
            !pair->flags->added.count && !pair->flags->removed.count &&
            !pair_settings_change(pair));
}

/* Preprocessing the same amount of text is the same work, whatever the text then asks for. The
 * times are those of one step, since each architecture has its own. */
static bool time_preprocessing(const struct measurement *before, const struct measurement *after,
                               double seconds[2])
{
    if (!measurement_is_cuda(after) ||
        text_differs(before->settings->host_compiler, after->settings->host_compiler) ||
        text_differs(before->settings->toolkit_version, after->settings->toolkit_version))
        return false;
    double text = details_amounts(before).text_bytes;
    if (text <= 0 || fabs(details_amounts(after).text_bytes / text - 1) > same_text_share)
        return false;
    struct tally a = costs_in_phase(before, PHASE_PREPROCESS),
                 b = costs_in_phase(after, PHASE_PREPROCESS);
    seconds[0] = a.usage.cpu_s;
    seconds[1] = b.count ? b.usage.cpu_s * (double)a.count / (double)b.count : 0;
    return seconds[0] > 0 && seconds[1] > 0;
}

static void measure_paces(struct noise *noise)
{
    noise->has_paces = true;
    FOR_EACH (pair, noise->pairs)
        if (measures_pace(pair)) {
            yardstick_for(noise, pair)->same[0] += pair->before->usage.cpu_s;
            yardstick_for(noise, pair)->same[1] += pair->after->usage.cpu_s;
            yardstick_for(noise, pair)->same_count += pair->before->usage.cpu_s >= least_compile_s;
        }
    FOR_EACH (pair, noise->pairs) {
        struct yardstick *common = pair->kind == PAIR_TIMED ? yardstick_for(noise, pair) : NULL;
        double seconds[2];
        if (common && common->same[0] >= least_same_work_s) {
            if (measures_pace(pair) && pair->before->usage.cpu_s >= least_compile_s &&
                noise->residuals.count < MOST_TARGETS)
                *LIST_ADD(&noise->residuals) =
                    fabs(log(pair->after->usage.cpu_s / pair->before->usage.cpu_s *
                             common->same[0] / common->same[1]));
        } else if (common && pair->before->call_id != pair->after->call_id &&
                   common->preprocessed++ < MOST_PREPROCESSED &&
                   time_preprocessing(pair->before, pair->after, seconds)) {
            common->preprocess[0] += seconds[0];
            common->preprocess[1] += seconds[1];
        }
    }
}

struct pace noise_pace(struct noise *noise, const struct pair *pair)
{
    if (!noise->has_paces)
        measure_paces(noise);
    const struct yardstick *common = yardstick_for(noise, pair);
    if (common->same[0] >= least_same_work_s)
        return (struct pace){common->same[1] / common->same[0],
                             common->same_count >= SURE_COMPILES};
    return (struct pace){common->preprocess[0] >= least_preprocess_s
                             ? common->preprocess[1] / common->preprocess[0]
                             : UNKNOWN,
                         false};
}

double noise_pace_of_build(struct noise *noise, const struct recorded_build *build)
{
    double *known = hash_map_find(&noise->build_paces, hash_number(0, (intptr_t)build));
    if (known)
        return *known;
    known = hash_map_put(&noise->build_paces, hash_number(0, (intptr_t)build), ARENA_NEW(double));
    FOR_EACH (pair, noise->pairs)
        if (pair->kind == PAIR_TIMED && pair->after->build == build &&
            noise_pace(noise, pair).is_sure)
            return *known = noise_pace(noise, pair).ratio;
    return *known = 1;
}

double noise_own_pace(const struct pair *pair)
{
    double seconds[2];
    if (pair_settings_change(pair) || !time_preprocessing(pair->before, pair->after, seconds))
        return UNKNOWN;
    struct amounts a = details_amounts(pair->before), b = details_amounts(pair->after);
    if (a.ptx_bytes > 0 && a.ptx_bytes == b.ptx_bytes &&
        a.device_code_bytes == b.device_code_bytes) {
        seconds[0] += costs_in_phase(pair->before, PHASE_PTXAS).usage.cpu_s;
        seconds[1] += costs_in_phase(pair->after, PHASE_PTXAS).usage.cpu_s;
    }
    return seconds[0] >= least_preprocess_s ? seconds[1] / seconds[0] : UNKNOWN;
}

static bool is_timed(const struct measurement *unit)
{
    return unit->outcome == UNIT_MEASURED && unit->usage.cpu_s >= least_compile_s;
}

static void add_moves(struct noise *noise, const struct measurement *unit)
{
    struct measurement_list past = measurement_past_compiles(unit, PAST_COMPILES);
    for (size_t i = 0; i < past.count; i++) {
        size_t earlier = i + 1;
        while (earlier < past.count && past.items[earlier]->settings != past.items[i]->settings)
            earlier++;
        if (earlier == past.count || !is_timed(past.items[i]) || !is_timed(past.items[earlier]))
            continue;
        double ratio = past.items[i]->usage.cpu_s / past.items[earlier]->usage.cpu_s, seconds[2];
        *LIST_ADD(&noise->raw) = fabs(log(ratio));
        if (time_preprocessing(past.items[earlier], past.items[i], seconds))
            *LIST_ADD(&noise->adjusted) = fabs(log(ratio * seconds[0] / seconds[1]));
    }
}

/* Most edits cost nothing, so the usual move between two compiles of a file is that of chance. */
static void read_past(struct noise *noise)
{
    noise->has_past = true;
    size_t asked = 0;
    FOR_EACH (target, &noise->before->targets)
        if (target->measured && target->measured->source && is_timed(target->measured) &&
            noise->raw.count < ENOUGH_MOVES && asked++ < MOST_TARGETS)
            add_moves(noise, target->measured);
}

double noise_margin(struct noise *noise, const struct pair *pair)
{
    bool has_pace = noise_pace(noise, pair).ratio > 0;
    const struct samples *moves = &noise->residuals;
    if (yardstick_for(noise, pair)->same[0] < least_same_work_s || moves->count < LEAST_MOVES) {
        if (!noise->has_past)
            read_past(noise);
        moves = has_pace && noise->adjusted.count >= LEAST_MOVES ? &noise->adjusted : &noise->raw;
    }
    return moves->count < LEAST_MOVES ? UNKNOWN : expm1(median_moves * samples_range(moves).middle);
}

double noise_spread(const struct measurement *unit)
{
    struct measurement_list past = unit->input_digest
                                       ? measurement_past_compiles(unit, PAST_COMPILES)
                                       : (struct measurement_list){0};
    double least = measurement_cpu_s(unit), most = least;
    FOR_EACH (earlier, &past)
        if (measurement_same_work(*earlier, unit) && measurement_cpu_s(*earlier) > 0) {
            least = fmin(least, measurement_cpu_s(*earlier));
            most = fmax(most, measurement_cpu_s(*earlier));
        }
    return least > 0 ? most / least - 1 : 0;
}
