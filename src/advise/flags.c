/* Flags that make the compilers do less, each at a price. */
#include "advise/advice.h"
#include "base/path.h"
#include "base/quantity.h"
#include "cuda/demangle.h"
#include "cuda/source.h"
#include "cuda/toolkit.h"
#include "report/parameters.h"
#include "report/templates.h"

#include <string.h>

#define ONE_OFFSET_TYPE "THRUST_FORCE_64_BIT_OFFSET_TYPE"

/* Slower kernels are too high a price for less than this in the whole build. */
static const double least_code_making_s = 1;

/* The seconds of a compile that a flag could remove; 0 where it does not apply. */
typedef double aim_function(const struct measurement *unit);

static struct advice aimed(const struct advisor *advisor, enum advice_kind kind, aim_function *aim,
                           const char *added, const char *removed)
{
    struct advice advice = {
        .kind = kind,
        .change = {.added = strings_split(added, " "), .removed = strings_split(removed, " ")}};
    for (size_t unit = 0; unit < advisor->schedule->compiles.count; unit++) {
        const struct measurement *compile = schedule_unit(advisor->schedule, unit);
        double aim_s = advice_is_nvcc(advisor, unit) ? aim(compile) : 0;
        if (aim_s > 0)
            advice_aim_at(
                &advice, unit,
                schedule_work_in(advisor->schedule, unit, advice_kinds[kind].phases, aim_s));
    }
    return advice;
}

/* A macro must be the same wherever it is read. */
static void give_to_all(const struct advisor *advisor, struct advice *advice, bool with_host_files)
{
    advice->is_for_all = true;
    for (size_t unit = 0; unit < advisor->schedule->compiles.count; unit++)
        if (with_host_files || advice_is_nvcc(advisor, unit))
            *LIST_ADD(&advice->change.targets) = schedule_unit(advisor->schedule, unit);
}

static double compressing_s(const struct measurement *unit)
{
    return details_flag_named(unit, "-compress-mode=size")
               ? costs_in_phase(unit, PHASE_FATBINARY).usage.wall_s
               : 0;
}

static void compress_quickly(struct advisor *advisor)
{
    struct advice advice = aimed(advisor, ADVICE_COMPRESSION, compressing_s,
                                 "-compress-mode=balance -Xfatbin=-compress-all", "-compress-mode");
    advice.title = "compress device code with 'balance' in place of 'size'";
    advice.price = "the binary is larger";
    advice.evidence = text_format("compressing takes %s", quantity_seconds(advice_aim_s(&advice)));
    advice_add(advisor, advice);
}

static double optimising_launches_s(const struct measurement *unit)
{
    if (!text_among(unit->settings->effective.host_opt, "2 3") ||
        2 * unit->launch_code_bytes <= unit->host_code_bytes)
        return 0;
    return costs_of_work(costs_of(unit, GROUPED(BY_KIND)), WORK_LAUNCH_CODE, PHASE_CC1PLUS);
}

/* nvcc's own -O comes last on the host compiler's line, so it also overrides -Xcompiler -O3. With
 * -O0, a std::sort beside the launches would run many times slower. */
static void optimise_launches_less(struct advisor *advisor)
{
    struct advice advice = aimed(advisor, ADVICE_HOST_OPT, optimising_launches_s, "-O1", "-O");
    advice.title = text_format("compile the host code of %s with -O1",
                               quantity_of((long long)advice.pieces.count, "file"));
    advice.price = "any heavy loop that they run on the CPU gets slower";
    advice.evidence = text_format("most of their host code launches kernels, and optimising that "
                                  "takes %s; nvcc's -O does not reach device code",
                                  quantity_seconds(advice_aim_s(&advice)));
    advice_add(advisor, advice);
}

static double describing_host_code_s(const struct measurement *unit)
{
    if (!details_flag_named(unit, "-g") || unit->settings->effective.device_debug > 0)
        return 0;
    const struct rollup *works = costs_of(unit, GROUPED(BY_KIND));
    return costs_of_work(works, WORK_HOST_CODE, PHASE_CC1PLUS) +
           costs_of_work(works, WORK_LAUNCH_CODE, PHASE_CC1PLUS) +
           costs_in_phase(unit, PHASE_AS).usage.wall_s;
}

static void leave_out_debug_information(struct advisor *advisor)
{
    struct advice advice = aimed(advisor, ADVICE_DEBUG_FLAG, describing_host_code_s, NULL, "-g");
    advice.title = "leave out -g";
    advice.price = "a debugger shows no lines or variables of their host code";
    advice.evidence =
        text_format("it is on in %s", quantity_of((long long)advice.pieces.count, "CUDA file"));
    advice_add(advisor, advice);
}

static double making_code_s(const struct measurement *unit)
{
    const struct settings *settings = unit->settings;
    if (toolkit_compare_versions(text_or(settings->toolkit_version, "0"), "12.9") < 0 ||
        settings->effective.device_debug > 0 || text_differs(settings->effective.fast_compile, "0"))
        return 0;
    const struct rollup *works = costs_of(unit, GROUPED(BY_KIND));
    return costs_of_work(works, WORK_OPTIMISING, PHASE_CICC) +
           costs_of_work(works, WORK_CICC, PHASE_CICC) +
           costs_of_work(works, WORK_MACHINE_CODE, PHASE_PTXAS);
}

/* The figures are those of docs/validate.md. */
static void compile_fast(struct advisor *advisor)
{
    struct advice advice = aimed(advisor, ADVICE_FAST_COMPILE, making_code_s, "-Ofc=max", NULL);
    advice.title = "develop with -Ofc=max";
    advice.price = "kernels run 5 to 300 times slower";
    advice.evidence =
        text_format("optimising device code takes %s", quantity_seconds(advice_aim_s(&advice)));
    if (advice_aim_s(&advice) >= least_code_making_s)
        advice_add(advisor, advice);
}

static bool can_fix_offsets(const struct measurement *unit)
{
    struct header_list headers = details_headers(unit);
    FOR_EACH (flag, details_flags(unit))
        if (text_starts(flag->spelling, "-DTHRUST_FORCE_"))
            return false;
    FOR_EACH (header, &headers)
        if (text_ends(header->path, "/thrust/system/cuda/detail/dispatch.h"))
            return text_contains(source_read_code(header->path), ONE_OFFSET_TYPE);
    return false;
}

/* Twins have the same name, but for their integer types. */
static double twin_kernels_s(const struct measurement *unit)
{
    struct rollup *twins = rollup_new(GROUPED(BY_KIND)),
                  *kernels = costs_of(unit, GROUPED(BY_KERNEL));
    double seconds = 0;
    FOR_EACH (kernel, kernels) {
        const char *name =
            text_replace(text_replace((*kernel)->label.name, "unsigned ", ""), "long long", "long");
        if (origin_is_library(name))
            rollup_add_to(twins, text_replace(name, "long", "int"),
                          (struct sums){.seconds = (*kernel)->sums.seconds, .count = 1});
    }
    FOR_EACH (twin, twins)
        seconds += (*twin)->sums.count > 1 ? (*twin)->sums.seconds / 2 : 0;
    return seconds > 0 && can_fix_offsets(unit) ? seconds : 0;
}

static void use_one_offset_type(struct advisor *advisor)
{
    struct advice advice =
        aimed(advisor, ADVICE_THRUST_OFFSETS, twin_kernels_s, "-D" ONE_OFFSET_TYPE, NULL);
    give_to_all(advisor, &advice, false);
    advice.title = "give Thrust one offset type";
    advice.price = "its kernels always count in 64 bits, which can slow them a little";
    advice.evidence = text_format("it makes kernels twice, for 32-bit and for 64-bit sizes, in %s",
                                  quantity_of((long long)advice.pieces.count, "file"));
    advice_add(advisor, advice);
}

/* The project's macros that fix a parameter of its kernels. */
struct features {
    struct rollup *savings; /* by macro, each alone */
    struct hash_map losses; /* by macro: what it fixes, for people */
    struct hash_map aims;   /* by unit: microseconds, with all the macros */
};

static void add_instance(struct features *features, const struct template_parameters *parameters,
                         const struct rollup *instance)
{
    struct strings arguments = source_template_arguments(instance->label.name), macros = {0};
    FOR_EACH (parameter, parameters)
        if (parameter->macro && parameter->position < arguments.count &&
            !text_equal(arguments.items[parameter->position], parameter->kept->label.name)) {
            strings_add_once(&macros, parameter->macro);
            hash_map_put(&features->losses, hash_text(0, parameter->macro), parameter->name);
        }
    FOR_EACH (macro, &macros)
        rollup_add_to(features->savings, *macro, (struct sums){.seconds = instance->sums.seconds});
    if (macros.count)
        *hash_map_at(&features->aims, (uintptr_t)instance->first.unit) +=
            (size_t)(1e6 * instance->sums.seconds);
}

static struct features find_features(const struct schedule *schedule)
{
    enum { TEMPLATES = 8 };
    struct features features = {.savings = rollup_new(GROUPED(BY_KIND))};
    struct rollup *all = schedule_costs(schedule, TEMPLATES_IN_FULL);
    struct largest_rows templates = rollup_largest(all, MEASURE_SECONDS, TEMPLATES);
    FOR_EACH (template, &templates) {
        if (origin_is_library((*template)->label.name))
            continue;
        struct template_parameters parameters = template_parameters(*template);
        FOR_EACH (file, *template)
            FOR_EACH (instance, *file)
                add_instance(&features, &parameters, *instance);
    }
    return features;
}

/* Host files get the macros too, since that is where a project refuses what it was built without.
 */
static void switch_features_off(struct advisor *advisor)
{
    struct features features = find_features(advisor->schedule);
    struct advice advice = {.kind = ADVICE_FEATURE_MACROS,
                            .title = "use the project's own switches"};
    struct strings losses = {0}, alone = {0};
    struct largest_rows macros = rollup_largest(features.savings, MEASURE_SECONDS, UNKNOWN);
    FOR_EACH (macro, &macros) {
        const char *name = (*macro)->label.name;
        strings_add(&advice.change.added, text_format("-D%s", name));
        strings_add(&losses, hash_map_find(&features.losses, hash_text(0, name)));
        strings_add(&alone, text_format("%s %s", name, quantity_seconds((*macro)->sums.seconds)));
    }
    for (size_t unit = 0; unit < advisor->schedule->compiles.count; unit++) {
        size_t aim =
            hash_map_get(&features.aims, (uintptr_t)schedule_unit(advisor->schedule, unit));
        if (aim)
            advice_aim_at(&advice, unit,
                          schedule_work_in(advisor->schedule, unit, ON_ALL, (double)aim / 1e6));
    }
    give_to_all(advisor, &advice, true);
    advice.price =
        text_format("the kernels lose the features behind %s", strings_join(&losses, ", "));
    advice.evidence =
        text_format("each fixes one parameter of the kernels; leave out any whose "
                    "feature you need. Alone they save up to this much compile time: %s",
                    strings_join(&alone, ", "));
    advice_add(advisor, advice);
}

void advise_on_flags(struct advisor *advisor)
{
    compress_quickly(advisor);
    optimise_launches_less(advisor);
    leave_out_debug_information(advisor);
    compile_fast(advisor);
    use_one_offset_type(advisor);
    switch_features_off(advisor);
}
