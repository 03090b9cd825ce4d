/* Architectures whose PTX is the same, so that one run of cicc can serve them all. */
#include "advise/recipes.h"
#include "base/quantity.h"

#include <string.h>

/* For each virtual architecture of a compile, oldest first, the one whose PTX can stand for it. */
struct sharing {
    struct strings archs, sources;
};

static int by_number(const void *left, const void *right)
{
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    int order = ORDER_OF(text_number_after(a, "_"), text_number_after(b, "_"));
    return order ? order : text_order(a, b);
}

/* PTX for one GPU's own instructions serves no other. */
static struct sharing sharing_of(const struct measurement *unit)
{
    struct function_list functions = details_functions(unit);
    struct hash_map digests = {0}, firsts = {0};
    struct sharing sharing = {0};
    FOR_EACH (function, &functions)
        if (text_starts(function->arch, "compute_")) {
            strings_add_once(&sharing.archs, function->arch);
            *hash_map_at(&digests, hash_text(0, function->arch)) +=
                hash_text(function->digest, function->name) | 1;
        }
    LIST_SORT(&sharing.archs, by_number);
    FOR_EACH (arch, &sharing.archs) {
        uint64_t key = hash_text(hash_map_get(&digests, hash_text(0, *arch)),
                                 text_ends(*arch, "a") || text_ends(*arch, "f") ? *arch : "");
        strings_add(&sharing.sources, hash_map_find(&firsts, key)
                                          ? hash_map_find(&firsts, key)
                                          : hash_map_put(&firsts, key, *arch));
    }
    return sharing;
}

static const char *source_for(const struct sharing *sharing, const char *arch)
{
    for (size_t i = 0; i < sharing->archs.count; i++)
        if (text_equal(sharing->archs.items[i], arch))
            return sharing->sources.items[i];
    return NULL;
}

/* A file without kernels has the same PTX for all. */
static bool allows(const struct sharing *own, const struct sharing *wanted)
{
    for (size_t i = 0; own->archs.count && i < wanted->archs.count; i++)
        if (!source_for(own, wanted->archs.items[i]) ||
            !text_equal(source_for(own, wanted->archs.items[i]),
                        source_for(own, wanted->sources.items[i])))
            return false;
    return true;
}

/* NULL unless each real architecture has a virtual one of its own. Where PTX is shipped, that of
 * the oldest architecture of its group takes its place. */
static const char *options_for(const struct sharing *sharing, const struct strings *codes)
{
    struct strings options = {0},
                   sources = strings_without(&sharing->sources, &(struct strings){0});
    size_t placed = 0;
    FOR_EACH (source, &sources) {
        struct strings own = {0};
        FOR_EACH (code, codes)
            if (text_equal(source_for(sharing, text_replace(*code, "sm_", "compute_")), *source)) {
                strings_add_once(&own, text_starts(*code, "sm_") ? *code : *source);
                placed++;
            }
        FOR_EACH (code, &own)
            strings_add(&options, text_format("-gencode=arch=%s,code=%s", *source, *code));
    }
    return placed == codes->count && sources.count < sharing->archs.count
               ? strings_join(&options, " ")
               : NULL;
}

static double drop_shared_runs(struct schedule *schedule, size_t unit,
                               const struct sharing *sharing)
{
    double saved_s = 0;
    FOR_EACH_STEP (step, schedule, schedule_task_of(schedule, unit))
        if (step->unit == schedule_unit(schedule, unit)->n &&
            text_differs(source_for(sharing, step->arch), step->arch)) {
            saved_s += step->seconds;
            step->seconds = 0;
        }
    return saved_s;
}

static const char *for_cmake(const struct advisor *advisor, const struct advice *advice,
                             const char *options)
{
    struct strings targets = {0};
    struct buffer text = {0};
    FOR_EACH (probe, &advice->probes)
        if (recipes_target_of(schedule_unit(advisor->schedule, probe->units.items[0])))
            strings_add_once(&targets, recipes_target_of(schedule_unit(advisor->schedule,
                                                                       probe->units.items[0])));
    if (targets.count)
        buffer_format(&text, "set_property(TARGET %s PROPERTY CUDA_ARCHITECTURES OFF)\n",
                      strings_join(&targets, " "));
    for (size_t unit = 0; unit < advisor->schedule->compiles.count; unit++) {
        const struct measurement *compile = schedule_unit(advisor->schedule, unit);
        const char *target = recipes_target_of(compile);
        if (!target || !strings_contain(&targets, target) || !measurement_is_cuda(compile))
            continue;
        struct strings own = {0};
        const struct recorded_flags *flags = details_flags(compile);
        FOR_EACH (flag, flags)
            if (text_equal(flag->effect, "archs"))
                strings_add(&own, recipes_cmake_word(flag->spelling));
        buffer_format(
            &text,
            "set_property(SOURCE %s TARGET_DIRECTORY %s APPEND PROPERTY COMPILE_OPTIONS %s)\n",
            recipes_cmake_word(compile->source), target,
            strings_contain(&advice->files, compile->source) ? options : strings_join(&own, " "));
    }
    return targets.count ? buffer_text(&text) : NULL;
}

struct shared_plan {
    struct advice advice;
    struct schedule after;
    const char *options;
    double saved_s;
};

static struct shared_plan plan_like(const struct advisor *advisor, const struct sharing *all,
                                    size_t model)
{
    const struct settings *settings = schedule_unit(advisor->schedule, model)->settings;
    struct shared_plan plan = {.options = options_for(&all[model], &settings->effective.archs),
                               .after = schedule_copy(advisor->schedule)};
    for (size_t unit = 0; plan.options && unit < plan.after.compiles.count; unit++) {
        const struct measurement *compile = schedule_unit(&plan.after, unit);
        /* A device link needs the real architectures alone, so relocatable code can share too. */
        if (!advice_is_nvcc(advisor, unit) || compile->format == 1 ||
            !text_equal(compile->settings->archs, settings->archs) ||
            !allows(&all[unit], &all[model]))
            continue;
        plan.saved_s += drop_shared_runs(&plan.after, unit, &all[model]);
        advice_add_probe(&plan.advice, advisor, unit,
                         (struct variant){.added = strings_split(plan.options, " "),
                                          .removed = strings_split("-gencode -arch -code", " ")});
    }
    return plan;
}

void advise_on_shared_ptx(struct advisor *advisor)
{
    enum { MOST_PLANS = 8 };
    struct {
        LIST_OF(struct sharing);
    } all = {0};
    for (size_t unit = 0; unit < advisor->schedule->compiles.count; unit++) {
        const struct measurement *compile = schedule_unit(advisor->schedule, unit);
        *LIST_ADD(&all) =
            advice_is_nvcc(advisor, unit) && compile->settings->effective.archs.count > 1
                ? sharing_of(compile)
                : (struct sharing){0};
    }
    struct shared_plan best = {0};
    struct hash_map tried = {0};
    for (size_t unit = 0; unit < all.count && tried.count < MOST_PLANS; unit++) {
        if (all.items[unit].archs.count < 2 ||
            (*hash_map_at(&tried, hash_text(0, strings_join(&all.items[unit].sources, " "))))++)
            continue;
        struct shared_plan plan = plan_like(advisor, all.items, unit);
        best = plan.saved_s > best.saved_s ? plan : best;
    }
    if (best.saved_s <= 0)
        return;
    struct advice *advice = &best.advice;
    advice->id = "shared-ptx";
    advice->phases = ON_PREPROCESS | ON_CICC;
    advice->title = text_format("run cicc once for architectures with the same PTX, in %s",
                                quantity_of((long long)advice->files.count, "file"));
    advice->evidence = text_format("%s: %s of CPU time makes PTX that differs only in its .target",
                                   advice_names(&advice->files), quantity_seconds(best.saved_s));
    advice->make = advice->cmake =
        text_format("for these files, replace the -gencode and -arch options by %s", best.options);
    advice->price = "__CUDA_ARCH__ and __CUDA_ARCH_LIST__ then tell only the oldest of each group, "
                    "so code that is added for a newer one needs its own run again";
    recipes_set(advice, NULL, for_cmake(advisor, advice, best.options));
    advice_add(advisor, *advice, &best.after);
}
