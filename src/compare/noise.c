#include "compare/noise.h"

#include "base/arena.h"
#include "base/statistics.h"
#include "model/costs.h"
#include "model/details.h"

#include <math.h>

enum { LEAST_MOVES = 8, ENOUGH_MOVES = 100, PAST_COMPILES = 12, MOST_FILES = 200 };

/* Less CPU time than this says more of the clock's ticks than of the machine. */
static const double least_yardstick_s = 0.1;
/* Two compiles whose text, or whose memory, differs by less than this did about as much. */
static const double about_equal = 0.02;
/* The margin is so many times the median move. */
static const double median_moves = 5;
static const double least_memory_bytes = 64 * 1024 * 1024;

/* The CPU time that one piece of work took, before and after. */
struct yardstick {
    double before_s, after_s;
    int files;
};

/* What two builds have in common. */
struct yardsticks {
    struct yardstick same_work, preprocessing;
};

static bool are_about_equal(double a, double b)
{
    return a > 0 && fabs(b / a - 1) <= about_equal;
}

static double ratio_of(struct yardstick yardstick)
{
    return yardstick.before_s >= least_yardstick_s && yardstick.after_s > 0
               ? yardstick.after_s / yardstick.before_s
               : UNKNOWN;
}

/* Preprocessing as much text with the same tools is the same work, whatever the text says. */
static void add_preprocessing(struct yardstick *yardstick, const struct measurement *before,
                              const struct measurement *after)
{
    if (!measurement_is_cuda(after) || yardstick->files >= MOST_FILES ||
        text_differs(before->settings->host_compiler, after->settings->host_compiler) ||
        !are_about_equal(details_amounts(before).text_bytes, details_amounts(after).text_bytes))
        return;
    struct tally a = costs_in_phase(before, PHASE_PREPROCESS),
                 b = costs_in_phase(after, PHASE_PREPROCESS);
    if (a.usage.cpu_s <= 0 || b.usage.cpu_s <= 0)
        return;
    /* Each architecture has a pass of its own. */
    yardstick->before_s += a.usage.cpu_s;
    yardstick->after_s += b.usage.cpu_s * (double)a.count / (double)b.count;
    yardstick->files++;
}

static bool was_compiled_twice(const struct pair *pair)
{
    return pair->before && pair->after && pair->before->call_id != pair->after->call_id;
}

static struct yardsticks *yardsticks_of(struct hash_map *all, const struct recorded_build *before,
                                        const struct recorded_build *after)
{
    uint64_t key = hash_number((uintptr_t)before, (int64_t)(uintptr_t)after);
    struct yardsticks *found = hash_map_find(all, key);
    return found ? found : hash_map_put(all, key, ARENA_NEW(struct yardsticks));
}

static double pace_of(const struct yardsticks *common)
{
    /* Of two measures, the longer is the surer. */
    double pace = ratio_of(common->same_work.before_s >= common->preprocessing.before_s
                               ? common->same_work
                               : common->preprocessing);
    return pace > 0 ? pace : 1;
}

/* A state holds compiles of several builds, so a pace is that between the builds of a pair's own
 * two. */
static void set_paces(struct pair_list *pairs, const struct scope *before)
{
    struct hash_map all = {0};
    bool has_change = false;
    FOR_EACH (pair, pairs)
        has_change |= pair->after && !pair->is_same_work;
    FOR_EACH (pair, pairs) {
        if (!has_change || !was_compiled_twice(pair))
            continue;
        struct yardsticks *common = yardsticks_of(&all, pair->before->build, pair->after->build);
        if (!pair->is_same_work) {
            add_preprocessing(&common->preprocessing, pair->before, pair->after);
        } else if (pair->before->usage.cpu_s > 0 && pair->after->usage.cpu_s > 0) {
            common->same_work.before_s += pair->before->usage.cpu_s;
            common->same_work.after_s += pair->after->usage.cpu_s;
        }
    }
    FOR_EACH (pair, pairs)
        if (pair->after)
            pair->pace = pace_of(yardsticks_of(
                &all, pair->before ? pair->before->build : before->build, pair->after->build));
}

/* Most edits cost nothing, and then the memory stays as it was. Such a file's time moves by chance
 * alone. */
static void add_moves(struct samples *moves, const struct measurement *unit, double least_s)
{
    struct measurement_list past = measurement_past_compiles(unit, PAST_COMPILES);
    for (size_t i = 0; i + 1 < past.count; i++) {
        const struct measurement *after = past.items[i], *before = NULL;
        for (size_t j = past.count; --j > i;)
            if (past.items[j]->settings == after->settings &&
                are_about_equal((double)past.items[j]->usage.peak_rss_bytes,
                                (double)after->usage.peak_rss_bytes))
                before = past.items[j];
        if (!before || measurement_cpu_s(before) < least_s || measurement_cpu_s(after) <= 0)
            continue;
        struct yardsticks own = {0};
        add_preprocessing(&own.preprocessing, before, after);
        *LIST_ADD(moves) =
            fabs(log(measurement_cpu_s(after) / pace_of(&own) / measurement_cpu_s(before)));
    }
}

static double margin_of(const struct scope *before, const struct thresholds *thresholds)
{
    struct samples moves = {0};
    size_t files = 0;
    FOR_EACH (target, &before->targets)
        if (target->measured && target->measured->source && moves.count < ENOUGH_MOVES &&
            files++ < MOST_FILES)
            add_moves(&moves, target->measured, fmax(thresholds->least_seconds, least_yardstick_s));
    return moves.count < LEAST_MOVES ? NOISE_USUAL_MARGIN
                                     : expm1(median_moves * samples_range(&moves).middle);
}

int noise_direction(double before_s, double after_s, double margin,
                    const struct thresholds *thresholds)
{
    double least_s = fmax(thresholds->least_seconds,
                          fmax(thresholds->time_share, margin) * fmin(before_s, after_s));
    return fabs(after_s - before_s) > least_s ? ORDER_OF(after_s, before_s) : 0;
}

static double code_made_in(const struct measurement *unit, enum phase phase)
{
    struct amounts amounts = details_amounts(unit);
    if (phase_is_in(phase, ON_DEVICE_CODE))
        return amounts.device_code_bytes;
    return phase_is_in(phase, ON_HOST_CODE) ? amounts.host_code_bytes : UNKNOWN;
}

static double new_share(double light, double heavy)
{
    return light >= 0 && heavy > light ? 1 - light / heavy : 0;
}

/* The memory of a step, and the code that it makes, are the same on a slow machine. This is the
 * time that `heavy` took longer, as far as its phases also grew in one of these. */
static double growth_with_witness_s(const struct measurement *light, double light_pace,
                                    const struct measurement *heavy, double heavy_pace)
{
    double total_s = 0;
    for (enum phase phase = 0; phase <= PHASE_OTHER; phase++) {
        struct usage a = costs_in_phase(light, phase).usage, b = costs_in_phase(heavy, phase).usage;
        double share = fmax(new_share((double)a.peak_rss_bytes, (double)b.peak_rss_bytes),
                            new_share(code_made_in(light, phase), code_made_in(heavy, phase)));
        double heavy_s = b.cpu_s / heavy_pace;
        total_s += fmax(0, fmin(heavy_s - a.cpu_s / light_pace, share * heavy_s));
    }
    return total_s;
}

static int direction_of(const struct pair *pair, double margin, const struct thresholds *thresholds)
{
    double before_s = measurement_cpu_s(pair->before),
           after_s = measurement_cpu_s(pair->after) / pair->pace;
    int direction = noise_direction(before_s, after_s, 0, thresholds);
    if (!direction || noise_direction(before_s, after_s, margin, thresholds))
        return direction;
    double light_s = fmin(before_s, after_s);
    double witnessed_s = direction > 0
                             ? growth_with_witness_s(pair->before, 1, pair->after, pair->pace)
                             : growth_with_witness_s(pair->after, pair->pace, pair->before, 1);
    return noise_direction(light_s, light_s + witnessed_s, 0, thresholds) ? direction : 0;
}

double noise_judge(struct pair_list *pairs, const struct scope *before,
                   const struct thresholds *thresholds)
{
    double margin = UNKNOWN;
    set_paces(pairs, before);
    FOR_EACH (pair, pairs) {
        if (pair->kind != PAIR_TIMED || pair->is_same_work)
            continue;
        double memory = (double)pair->before->usage.peak_rss_bytes;
        pair->memory_grew =
            memory > 0 && (double)pair->after->usage.peak_rss_bytes - memory >
                              fmax(least_memory_bytes, thresholds->memory_share * memory);
        double before_s = measurement_cpu_s(pair->before),
               after_s = measurement_cpu_s(pair->after) / pair->pace;
        /* Most comparisons need no margin, and so no reading of the past. */
        if (margin < 0 &&
            noise_direction(before_s, after_s, 0,
                            &(struct thresholds){.time_share = thresholds->time_share}))
            margin = margin_of(before, thresholds);
        pair->direction = direction_of(pair, margin, thresholds);
    }
    return margin;
}
