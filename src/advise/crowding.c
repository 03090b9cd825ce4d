#include "advise/crowding.h"

#include "base/arena.h"

#include <sys/param.h>

enum { BINS = 1 << 16 };

/* How many steps shared each core, added up over the moments of the build so far. */
struct history {
    double *sharing;
    double bin_s;
};

static size_t bin_of(const struct history *history, double moment)
{
    return (size_t)MAX(0, MIN(moment / history->bin_s, BINS - 1));
}

static struct history count_running(const struct model *model, const struct span *spans)
{
    struct history history = {arena_alloc((BINS + 1) * sizeof(double)),
                              MAX(model->wall_s, 1) / BINS};
    double *changes = arena_alloc(BINS * sizeof *changes), running = 0;
    for (size_t i = 0; i < model->pieces.count; i++) {
        changes[bin_of(&history, spans[i].start_s)]++;
        changes[bin_of(&history, spans[i].start_s + spans[i].wall_s)]--;
    }
    for (size_t bin = 0; bin < BINS; bin++) {
        running += changes[bin];
        history.sharing[bin + 1] = history.sharing[bin] + MAX(1, running / model->cores);
    }
    return history;
}

/* A step that took longer than its share of the cores explains was waiting for something else,
 * such as a disk, and would wait as long on an idle machine. */
void crowding_remove(struct model *model, const struct span *spans)
{
    struct history history = count_running(model, spans);
    FOR_EACH (piece, &model->pieces) {
        struct span span = spans[piece - model->pieces.items];
        size_t first = bin_of(&history, span.start_s),
               last = bin_of(&history, span.start_s + span.wall_s) + 1;
        double slowdown = (history.sharing[last] - history.sharing[first]) / (double)(last - first);
        /* The kernel does not share cores evenly, so in a crowd some of the excess is bad luck. */
        double excess = span.wall_s - span.cpu_s * (slowdown > 1.05 ? 1.5 * slowdown : slowdown);
        piece->seconds = MIN(span.wall_s, span.cpu_s + MAX(0, excess));
        piece->cores = piece->seconds > 0 ? span.cpu_s / piece->seconds : 0;
    }
}
