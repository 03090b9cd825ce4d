#include "advise/advice.h"

#include "base/path.h"

#include <string.h>
#include <sys/param.h>

enum { NAMED_FILES = 4 };

/* Less than this is within the error of the simulation. */
static const double least_share = 0.03, least_s = 0.2;

bool advice_is_worthwhile(const struct advisor *advisor, const struct advice *advice)
{
    return advice->is_needed || advisor->now.wall_s - advice->estimate.wall_s >=
                                    MAX(least_s, least_share * advisor->now.wall_s);
}

void advice_add(struct advisor *advisor, struct advice advice, const struct schedule *after)
{
    advice.after = *after;
    advice.estimate = simulate(after, advice.setup.jobs ? advice.setup : advisor->setup);
    if (advice_is_worthwhile(advisor, &advice))
        *LIST_ADD(&advisor->advice) = advice;
}

void advice_add_probe(struct advice *advice, const struct advisor *advisor, size_t unit,
                      struct variant variant)
{
    struct probe *probe = LIST_ADD(&advice->probes);
    *LIST_ADD(&probe->units) = unit;
    probe->variant = variant;
    strings_add(&advice->files, advice_source(advisor, unit));
}

bool advice_is_nvcc(const struct advisor *advisor, size_t unit)
{
    const struct measurement *compile = schedule_unit(advisor->schedule, unit);
    return measurement_is_cuda(compile) && compile->settings->driver == DRIVER_NVCC &&
           schedule_seconds(advisor->schedule, unit, ON_CICC) > 0;
}

const char *advice_names(const struct strings *files)
{
    struct strings names = {0};
    FOR_EACH (file, files)
        strings_add(&names, path_shown(*file));
    return strings_sample(&names, NAMED_FILES);
}

const char *advice_source(const struct advisor *advisor, size_t unit)
{
    return schedule_unit(advisor->schedule, unit)->source;
}
