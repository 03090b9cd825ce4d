/* Debug flags that cost compile time. */
#include "advise/advice.h"
#include "base/quantity.h"

/* docs/faster.md says where the usual shares come from. Without one, only history counts. */
static const struct debug_flag {
    size_t field; /* of struct effective_flags */
    const char *flag;
    unsigned phases;
    double usual_share;
    const char *cmake, *price;
} debug_flags[] = {
    {offsetof(struct effective_flags, device_debug), "-G", 0, 0,
     "remove -G from CMAKE_CUDA_FLAGS and the targets' options",
     "cuda-gdb cannot show variables; the kernels get much faster"},
    {offsetof(struct effective_flags, lineinfo), "-lineinfo", 0, 0,
     "remove -lineinfo from CMAKE_CUDA_FLAGS and the targets' options",
     "profilers and compute-sanitizer cannot name source lines"},
    {offsetof(struct effective_flags, host_debug), "-g", ON_CC1PLUS | ON_CC1 | ON_AS, 0.2,
     "-DCMAKE_BUILD_TYPE=Release in place of RelWithDebInfo, or remove -g",
     "host code has no lines or variables in a debugger"},
};

static int *switch_in(struct effective_flags *flags, const struct debug_flag *debug)
{
    return (int *)((char *)flags + debug->field);
}

static void try_without(struct advisor *advisor, const struct debug_flag *debug)
{
    struct schedule schedule = {0};
    struct advice tried = {0};
    size_t known = 0;
    for (size_t unit = 0; unit < advisor->schedule->compiles.count; unit++) {
        const struct measurement *with = schedule_unit(advisor->schedule, unit);
        struct effective_flags flags = with->settings->effective;
        if (*switch_in(&flags, debug) <= 0)
            continue;
        *switch_in(&flags, debug) = 0;
        const struct measurement *without = measurement_with_debug_flags(with, &flags);
        schedule = tried.files.count ? schedule : schedule_copy(advisor->schedule);
        known += without != NULL;
        schedule_shorten(&schedule, unit, without ? ON_ALL : debug->phases,
                         without ? 1 - measurement_cpu_s(without) / measurement_cpu_s(with)
                                 : debug->usual_share);
        advice_add_probe(&tried, advisor, unit,
                         (struct variant){.removed = strings_split(debug->flag, " ")});
    }
    struct strings files = tried.files;
    if (!files.count)
        return;
    advice_add(
        advisor,
        (struct advice){.id = "debug-flag",
                        .files = files,
                        .probes = tried.probes,
                        .group = text_equal(debug->flag, "-G") ? OTHER_CODE : SAME_CODE,
                        .is_replayed = known == files.count,
                        .title = text_format("leave out %s when not debugging", debug->flag),
                        .evidence = text_format(
                            "it is on in %s; its cost is %s",
                            quantity_of((long long)files.count, "file"),
                            known ? text_format("known from earlier builds for %zu of them", known)
                                  : text_format("taken as the usual one; --verify measures it")),
                        .make = text_format("remove %s from the compiler's flags", debug->flag),
                        .cmake = debug->cmake,
                        .price = debug->price},
        &schedule);
}

void advise_on_debug_flags(struct advisor *advisor)
{
    for (size_t i = 0; i < COUNT_OF(debug_flags); i++)
        try_without(advisor, &debug_flags[i]);
}
