/* Work that is done more than once: within the build, or again since an earlier one. */
#include "advise/recipes.h"
#include "base/quantity.h"
#include "cuda/demangle.h"
#include "cuda/short_names.h"
#include "model/kernels.h"

enum { NAMED_KERNELS = 3 };

/* For a cache to hash a file and copy its object. */
static const double cache_hit_s = 0.03;

static void compile_once(struct advisor *advisor)
{
    struct schedule schedule = {0};
    struct hash_map firsts = {0};
    struct strings files = {0}, objects = {0};
    long long copies = 0;
    for (size_t unit = 0; unit < advisor->schedule->compiles.count; unit++) {
        const struct measurement *compile = schedule_unit(advisor->schedule, unit);
        size_t *earlier = hash_map_at(&firsts, hash_text(compile->input_digest, compile->source));
        *earlier = *earlier ? *earlier : unit + 1;
        if (*earlier == unit + 1 ||
            !measurement_same_inputs(compile, schedule_unit(advisor->schedule, *earlier - 1)))
            continue;
        schedule = copies++ ? schedule : schedule_copy(advisor->schedule);
        struct task *copy = schedule_task_of(&schedule, unit);
        const struct task *first = schedule_task_of(&schedule, *earlier - 1);
        schedule_shorten(&schedule, unit, ON_ALL, 1);
        if (first != copy)
            copy->after = indexes_with(&copy->after, (size_t)(first - schedule.tasks.items));
        strings_add_once(&files, compile->source);
        strings_add_once(&objects, recipes_object_of(schedule_unit(&schedule, *earlier - 1)));
    }
    if (!copies)
        return;
    advice_add(
        advisor,
        (struct advice){
            .id = "duplicate-compile",
            .is_replayed = true,
            .files = files,
            .title = text_format("compile %s once",
                                 files.count == 1 ? advice_names(&files)
                                                  : quantity_of((long long)files.count, "file")),
            .evidence = text_format("%s: %s with the same text, flags and tools as an earlier one",
                                    advice_names(&files), quantity_of(copies, "compile")),
            .make = text_format("keep %s, and link that into each program in place of the copies",
                                strings_join(&objects, " ")),
            .cmake =
                text_format("add_library(shared_objects OBJECT %s), and link each target to it",
                            recipes_cmake_files(&files)),
            .price = "those programs can no longer give it different flags"},
        &schedule);
}

struct instance {
    const char *name;
    size_t files;
    int64_t code_bytes;
};

struct instances {
    LIST_OF(struct instance);
    struct hash_map places; /* by symbol */
};

/* Returns the share of the unit's machine code that an earlier file has too. A plain kernel of the
 * same name in two files is two kernels, and only a template's is one. */
static double count_instances(struct instances *instances, const struct measurement *unit)
{
    struct kernel_list kernels = kernels_over_archs(unit);
    double repeated = 0, total = 0;
    FOR_EACH (kernel, &kernels) {
        total += (double)kernel->code_bytes;
        if (!text_contains(details_symbol_name(unit, kernel->name), "<"))
            continue;
        size_t *place = hash_map_at(&instances->places, hash_text(0, kernel->name));
        if (!*place) {
            LIST_ADD(instances)->name = details_symbol_name(unit, kernel->name);
            *place = instances->count;
        }
        struct instance *instance = &instances->items[*place - 1];
        repeated += instance->files++ ? (double)kernel->code_bytes : 0;
        instance->code_bytes += kernel->code_bytes;
    }
    return repeated > 0 ? repeated / total : 0;
}

static int most_code_first(const void *left, const void *right)
{
    const struct instance *a = left, *b = right;
    return a->code_bytes != b->code_bytes ? ORDER_OF(b->code_bytes, a->code_bytes)
                                          : text_order(a->name, b->name);
}

static void instantiate_once(struct advisor *advisor)
{
    struct schedule schedule = {0};
    struct instances instances = {0};
    struct hash_map sources = {0};
    struct strings files = {0}, names = {0};
    for (size_t unit = 0; unit < advisor->schedule->compiles.count; unit++) {
        const struct measurement *compile = schedule_unit(advisor->schedule, unit);
        double share =
            compile->kernel_set && !(*hash_map_at(&sources, hash_text(0, compile->source)))++
                ? count_instances(&instances, compile)
                : 0;
        if (share <= 0)
            continue;
        schedule = files.count ? schedule : schedule_copy(advisor->schedule);
        schedule_shorten_code_making(&schedule, unit, share);
        strings_add(&files, compile->source);
    }
    if (!files.count)
        return;
    LIST_SORT(&instances, most_code_first);
    struct strings shown = {0};
    FOR_EACH (instance, &instances)
        strings_add(&shown, instance->name);
    shown = short_names(&shown);
    FOR_EACH (instance, &instances)
        if (instance->files > 1)
            strings_add(&names,
                        text_format("%s (%zu files)", shown.items[instance - instances.items],
                                    instance->files));
    advice_add(
        advisor,
        (struct advice){
            .id = "repeated-kernel",
            .files = files,
            .title = text_format("instantiate %s in one file each",
                                 quantity_of((long long)names.count, "kernel")),
            .evidence = text_format(
                "%s; launch each from a plain function in one .cu file, and call that from %s",
                strings_sample(&names, NAMED_KERNELS), advice_names(&files)),
            .make = "link that file's object into each program that used the kernel",
            .cmake = "add that file to a library that each of those targets links",
            .price = "each set of template arguments needs its function; the binary gets smaller"},
        &schedule);
}

static void use_cache(struct advisor *advisor)
{
    struct schedule schedule = schedule_copy(advisor->schedule);
    double repeated_s = 0;
    size_t repeated = 0;
    for (size_t unit = 0; unit < schedule.compiles.count; unit++) {
        const struct measurement *compile = schedule_unit(&schedule, unit);
        if (compile->settings->cache || !compile->input_digest ||
            !measurement_earlier_same_work(compile))
            continue;
        repeated++;
        repeated_s += schedule_shorten(&schedule, unit, ON_ALL, 1);
        schedule.steps.items[schedule_task_of(&schedule, unit)->first].seconds = cache_hit_s;
    }
    if (repeated)
        advice_add(
            advisor,
            (struct advice){
                .id = "cache",
                .is_replayed = true,
                .stands_alone = true,
                .title = "use a compiler cache",
                .evidence = text_format(
                    "%zu of %s (%s) had been compiled before with the same text, flags and tools",
                    repeated, quantity_of((long long)schedule.compiles.count, "file"),
                    quantity_seconds(repeated_s)),
                .make = "make NVCC='ccache nvcc' CC='ccache gcc' CXX='ccache g++'",
                .cmake = "-DCMAKE_CUDA_COMPILER_LAUNCHER=ccache, and the same for C and CXX",
                .price = "disk space, and a little time on each miss; it saves nothing on a first "
                         "build"},
            &schedule);
}

void advise_on_repeated_work(struct advisor *advisor)
{
    compile_once(advisor);
    instantiate_once(advisor);
    use_cache(advisor);
}
