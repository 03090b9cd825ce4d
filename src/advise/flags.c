/* Flags that make nvcc do less. docs/faster.md has the measurements behind each share. */
#include "advise/recipes.h"
#include "base/quantity.h"
#include "cuda/toolkit.h"
#include "model/costs.h"

#include <math.h>

#define QUICK_COMPRESSION "-compress-mode=balance -Xfatbin=-compress-all"

/* The figures are those of docs/validate.md. */
#define FAST_COMPILE_PRICE                                                                      \
    "the reference kernels ran 5 to 300 times slower, as under -G; with -Ofc=min, which saves " \
    "much less, they took up to 27% longer"

static const double saved_by_quick_compression = 0.95, saved_by_host_o0 = 0.8,
                    saved_by_fast_compile = 0.55, saved_by_splitting = 0.3;
/* A file's host code only launches kernels if this much of its time can be their stubs. */
static const double mostly_launch_code = 0.9, least_launch_s = 0.5;
/* Slower kernels are too high a price for less than this in the whole build. It is CPU time,
 * because no flag shortens the wait for a compiler that is first read from the disk. */
static const double least_code_making_cpu_s = 1;

static struct variant with_flags(const char *flags, const char *removed)
{
    return (struct variant){.added = strings_split(flags, " "),
                            .removed = strings_split(removed, " ")};
}

static void compress_quickly(struct advisor *advisor)
{
    struct schedule after = schedule_copy(advisor->schedule);
    struct advice advice = {.id = "compression",
                            .phases = ON_FATBINARY,
                            .title = "compress device code with 'balance' in place of 'size'",
                            .price = "device code about one and a half times as large"};
    double saved_s = 0;
    for (size_t unit = 0; unit < after.compiles.count; unit++)
        if (advice_is_nvcc(advisor, unit) &&
            details_flag_named(schedule_unit(&after, unit), "-compress-mode=size")) {
            saved_s += schedule_shorten(&after, unit, ON_FATBINARY, saved_by_quick_compression);
            advice_add_probe(&advice, advisor, unit,
                             with_flags(QUICK_COMPRESSION, "-compress-mode"));
        }
    if (!advice.probes.count)
        return;
    advice.evidence = text_format("under -compress-mode=size, fatbinary takes %s of CPU time",
                                  quantity_seconds(saved_s / saved_by_quick_compression));
    recipes_add_flags(advisor, &advice, QUICK_COMPRESSION);
    advice_add(advisor, advice, &after);
}

/* The stub and the launch code of a kernel take no longer than this. */
static const double longest_stub_s = 0.25;

/* The share of the host compile that is launch code, or 0 if there is much other host code. */
static double launch_share(const struct measurement *unit)
{
    const struct rollup *works = costs_of(unit, GROUPED(BY_KIND));
    double launch_s = costs_of_work(works, WORK_LAUNCH_CODE, PHASE_CC1PLUS),
           other_s = costs_of_work(works, WORK_HOST_CODE, PHASE_CC1PLUS);
    /* An older record does not say how much of its host code launches kernels. */
    if (unit->launch_code_bytes < 0) {
        launch_s = fmin(other_s, longest_stub_s * (double)details_kernel_count(unit));
        other_s -= launch_s;
    }
    if (launch_s < fmax(least_launch_s, mostly_launch_code * (launch_s + other_s)))
        return 0;
    return launch_s / works->phases->of[PHASE_CC1PLUS].usage.wall_s;
}

static void lower_host_optimisation(struct advisor *advisor)
{
    struct schedule after = schedule_copy(advisor->schedule);
    struct advice advice = {.id = "host-opt",
                            .phases = ON_CC1PLUS | ON_AS,
                            .price = "the same kernels, but a launch takes a little longer on the "
                                     "CPU; leave out any file whose host code does real work"};
    double saved_s = 0;
    for (size_t unit = 0; unit < after.compiles.count; unit++) {
        const struct measurement *compile = schedule_unit(&after, unit);
        double share = advice_is_nvcc(advisor, unit) &&
                               text_among(compile->settings->effective.host_opt, "2 3 s fast")
                           ? launch_share(compile)
                           : 0;
        if (share <= 0)
            continue;
        saved_s += schedule_shorten(&after, unit, ON_CC1PLUS, saved_by_host_o0 * share);
        advice_add_probe(&advice, advisor, unit, with_flags("-O0", "-O"));
    }
    if (!advice.probes.count)
        return;
    advice.title = text_format("do not optimise the launch code of %s",
                               quantity_of((long long)advice.files.count, "file"));
    advice.evidence =
        text_format("beyond parsing, their host compiles take %s, no more than the launch code of "
                    "their kernels explains; nvcc's -O does not reach device code",
                    quantity_seconds(saved_s / saved_by_host_o0));
    recipes_add_flags(advisor, &advice, "-O0");
    advice_add(advisor, advice, &after);
}

static bool has_toolkit(const struct measurement *unit, const char *oldest)
{
    return unit->settings->toolkit_version &&
           toolkit_compare_versions(unit->settings->toolkit_version, oldest) >= 0;
}

static void compile_fast(struct advisor *advisor)
{
    struct schedule after = schedule_copy(advisor->schedule);
    struct advice advice = {.id = "fast-compile",
                            .group = FOR_DEVELOPMENT,
                            .phases = ON_CICC | ON_PTXAS | ON_FATBINARY,
                            .title = "optimise device code less, with -Ofc=max",
                            .evidence = "most of the time of cicc and ptxas is optimisation",
                            .price = FAST_COMPILE_PRICE};
    double cpu_s = 0;
    for (size_t unit = 0; unit < after.compiles.count; unit++) {
        const struct measurement *compile = schedule_unit(&after, unit);
        const struct effective_flags *flags = &compile->settings->effective;
        if (!advice_is_nvcc(advisor, unit) || !has_toolkit(compile, "12.9") ||
            flags->device_debug > 0 || text_differs(flags->fast_compile, "0"))
            continue;
        cpu_s += schedule_code_making(advisor->schedule, unit).cpu_s;
        schedule_shorten_code_making(&after, unit, saved_by_fast_compile);
        advice_add_probe(&advice, advisor, unit, with_flags("-Ofc=max", NULL));
    }
    if (cpu_s < least_code_making_cpu_s)
        return;
    recipes_add_flags(advisor, &advice, "-Ofc=max");
    advice_add(advisor, advice, &after);
}

/* The same work on more cores helps only a file that ends alone. How much cannot be guessed. */
static void split_compile(struct advisor *advisor)
{
    enum { LEAST_KERNELS = 4 };
    size_t longest = schedule_longest_unit(advisor->schedule);
    if (!advisor->verifies || !advisor->schedule->compiles.count || advisor->setup.cores < 2 ||
        !advice_is_nvcc(advisor, longest))
        return;
    const struct measurement *compile = schedule_unit(advisor->schedule, longest);
    struct schedule after = schedule_copy(advisor->schedule);
    struct advice advice = {
        .id = "split-compile",
        .group = OTHER_CODE,
        .phases = ON_CICC | ON_PTXAS,
        .needs_proof = true,
        .evidence = "the other cores wait for it, and its kernels can be optimised side by side",
        .price =
            "more memory, and other code; some projects found that it differs from run to run"};
    if (!has_toolkit(compile, "12.1") || details_kernel_count(compile) < LEAST_KERNELS)
        return;
    schedule_shorten_code_making(&after, longest, saved_by_splitting);
    const char *flag = text_format("--split-compile=%d", advisor->setup.cores);
    advice_add_probe(&advice, advisor, longest, with_flags(flag, NULL));
    advice.title = text_format("compile %s with %s", advice_names(&advice.files), flag);
    /* Where the cores are busy anyway, a shorter step in the simulator is no gain. */
    if (advisor->now.cpu_s > 0.7 * advisor->now.wall_s * advisor->setup.cores)
        return;
    recipes_add_flags(advisor, &advice, flag);
    advice_add(advisor, advice, &after);
}

void advise_on_flags(struct advisor *advisor)
{
    compress_quickly(advisor);
    lower_host_optimisation(advisor);
    compile_fast(advisor);
    split_compile(advisor);
}
