#include "advise/crowding.h"

#include "base/arena.h"

#include <sys/param.h>

enum { BINS = 1 << 16 };

/* Compilers hardly wait for anything but a core. */
static const double crowded_share = 0.2;

/* How many steps shared each core, added up over the moments of the build so far. */
struct crowd {
    double *sharing;
    double bin_s;
};

static size_t bin_of(const struct crowd *crowd, double moment)
{
    return (size_t)MAX(0, MIN(moment / crowd->bin_s, BINS - 1));
}

static struct crowd count_running(const struct schedule *schedule,
                                  const struct recorded_time *spans)
{
    struct crowd crowd = {arena_alloc((BINS + 1) * sizeof(double)),
                          MAX(schedule->wall_s, 1) / BINS};
    double *changes = arena_alloc(BINS * sizeof *changes), running = 0;
    for (size_t i = 0; i < schedule->steps.count; i++) {
        changes[bin_of(&crowd, spans[i].start_s)]++;
        changes[bin_of(&crowd, spans[i].start_s + spans[i].wall_s)]--;
    }
    for (size_t bin = 0; bin < BINS; bin++) {
        running += changes[bin];
        crowd.sharing[bin + 1] = crowd.sharing[bin] + MAX(1, running / schedule->cores);
    }
    return crowd;
}

/* A step that took longer than its share of the cores explains was waiting for something else,
 * such as a disk, and would wait as long on an idle machine. */
void crowding_remove(struct schedule *schedule, const struct recorded_time *spans)
{
    struct crowd crowd = count_running(schedule, spans);
    double compiling_s = 0, waiting_s = 0;
    FOR_EACH (step, &schedule->steps) {
        struct recorded_time span = spans[step - schedule->steps.items];
        size_t first = bin_of(&crowd, span.start_s),
               last = bin_of(&crowd, span.start_s + span.wall_s) + 1;
        double slowdown = (crowd.sharing[last] - crowd.sharing[first]) / (double)(last - first);
        /* The kernel does not share cores evenly, so in a crowd some of the excess is bad luck. */
        double excess = span.wall_s - span.cpu_s * (slowdown > 1.05 ? 1.5 * slowdown : slowdown);
        step->seconds = MIN(span.wall_s, span.cpu_s + MAX(0, excess));
        step->cores = step->seconds > 0 ? span.cpu_s / step->seconds : 0;
        bool only_computes =
            phase_is_in(step->phase, ON_CUDAFE | ON_CICC | ON_PTXAS | ON_CC1PLUS | ON_CC1);
        compiling_s += only_computes ? step->seconds : 0;
        waiting_s += only_computes ? step->seconds - span.cpu_s : 0;
    }
    schedule->was_crowded = waiting_s > MAX(crowded_share * compiling_s, 1);
}
