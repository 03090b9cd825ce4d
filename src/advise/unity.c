/* Small CUDA files that spend their time on the same headers, compiled several at once. */
#include "advise/recipes.h"
#include "advise/unity.cmake.h"
#include "base/path.h"
#include "base/quantity.h"
#include "cuda/definitions.h"
#include "cuda/source.h"
#include "model/costs.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { LARGEST_BATCH = 8, LEAST_FILES = 4 };

/* Files whose texts differ in size by less than this are taken to read the same headers. */
static const double least_reading_share = 0.5, like_text = 1.25;

struct batch {
    struct probe probe;
    uint64_t kind;
    double text_bytes;
    struct hash_map names;
};

struct batches {
    LIST_OF(struct batch);
};

static bool is_small(const struct advisor *advisor, size_t unit)
{
    const struct measurement *compile = schedule_unit(advisor->schedule, unit);
    return advice_is_nvcc(advisor, unit) && compile->settings->kind == KIND_COMPILE &&
           text_ends(compile->output, ".o") && details_amounts(compile).text_bytes > 0 &&
           costs_reading_s(compile) >= least_reading_share * compile->usage.wall_s;
}

/* Files of one batch have the same flags, and go into the same binary. */
static uint64_t kind_of(const struct measurement *unit)
{
    const char *target = recipes_target_of(unit);
    return hash_text(unit->flag_set, target ? target : path_folder(unit->output));
}

/* One name may be overloaded or a macro may be defined alike twice, so this errs on the safe side.
 * Programs have a `main` each, and no batch can hold one. */
static struct strings names_defined_by(const struct measurement *unit)
{
    const char *code = source_read_code(unit->source);
    struct definition_list definitions =
        code ? definitions_find(code) : (struct definition_list){0};
    struct strings names = {0};
    FOR_EACH (definition, &definitions)
        if (definition->has_body && *definition->name)
            strings_add(&names, definition->name);
    return names;
}

static bool fits(const struct batch *batch, const struct measurement *unit,
                 const struct strings *names, size_t largest)
{
    double text_bytes = details_amounts(unit).text_bytes;
    if (batch->kind != kind_of(unit) || batch->probe.units.count >= largest ||
        fmax(text_bytes, batch->text_bytes) > like_text * fmin(text_bytes, batch->text_bytes))
        return false;
    FOR_EACH (name, names)
        if (hash_map_get(&batch->names, hash_text(0, *name)))
            return false;
    return true;
}

static struct probe_list fill_batches(const struct advisor *advisor, const struct indexes *small,
                                      size_t largest)
{
    enum { OPEN_BATCHES = 64 };
    struct batches batches = {0};
    struct probe_list probes = {0};
    FOR_EACH (unit, small) {
        const struct measurement *compile = schedule_unit(advisor->schedule, *unit);
        struct strings names = names_defined_by(compile);
        size_t at = batches.count > OPEN_BATCHES ? batches.count - OPEN_BATCHES : 0;
        if (strings_contain(&names, "main"))
            continue;
        while (at < batches.count && !fits(&batches.items[at], compile, &names, largest))
            at++;
        if (at == batches.count)
            *LIST_ADD(&batches) = (struct batch){.kind = kind_of(compile),
                                                 .text_bytes = details_amounts(compile).text_bytes};
        *LIST_ADD(&batches.items[at].probe.units) = *unit;
        FOR_EACH (name, &names)
            *hash_map_at(&batches.items[at].names, hash_text(0, *name)) = 1;
    }
    FOR_EACH (batch, &batches)
        *LIST_ADD(&probes) = batch->probe;
    return probes;
}

/* The first file's call takes on what the others do beyond reading, and they vanish. */
static double merge(struct schedule *schedule, const struct indexes *units)
{
    double saved_s = 0;
    for (size_t i = 1; i < units->count; i++) {
        size_t unit = units->items[i], first = units->items[0];
        double parsing_s = 0.8 * schedule_seconds(schedule, unit, ON_CUDAFE);
        const struct {
            unsigned phase;
            double seconds;
        } kept[] = {
            {ON_CICC,
             schedule_seconds(schedule, unit, ON_CICC) * schedule_backend_share(schedule, unit)},
            {ON_PTXAS, schedule_seconds(schedule, unit, ON_PTXAS)},
            {ON_FATBINARY, schedule_seconds(schedule, unit, ON_FATBINARY)},
            {ON_CC1PLUS, fmax(schedule_seconds(schedule, unit, ON_CC1PLUS) - parsing_s, 0)}};
        saved_s += schedule_shorten(schedule, unit, ON_ALL, 1);
        for (size_t k = 0; k < COUNT_OF(kept); k++)
            saved_s += schedule_shorten(
                schedule, first, kept[k].phase,
                -kept[k].seconds / fmax(schedule_seconds(schedule, first, kept[k].phase), 1e-3));
    }
    return saved_s;
}

const char *unity_source(const struct advisor *advisor, const struct indexes *units)
{
    struct buffer text = {0};
    FOR_EACH (unit, units)
        buffer_format(&text, "#include \"%s\"\n", advice_source(advisor, *unit));
    return buffer_text(&text);
}

struct unity_texts {
    struct buffer make, cmake;
};

static void add_batch(struct unity_texts *texts, const struct advisor *advisor,
                      struct advice *advice, struct probe *probe, size_t number)
{
    const struct measurement *first = schedule_unit(advisor->schedule, probe->units.items[0]);
    const char *name = text_format("unity-%zu.cu", number), *target = recipes_target_of(first);
    struct buffer sources = {0}, objects = {0};
    FOR_EACH (unit, &probe->units) {
        const struct measurement *compile = schedule_unit(advisor->schedule, *unit);
        strings_add(&advice->files, compile->source);
        buffer_format(&sources, "\n    %s", recipes_cmake_word(compile->source));
        buffer_format(&objects, " %s", recipes_object_of(compile));
    }
    probe->variant.source_text = unity_source(advisor, &probe->units);
    *LIST_ADD(&advice->written) = (struct advice_file){name, probe->variant.source_text};
    buffer_format(&texts->make, "%s in place of%s\n", name, buffer_text(&objects));
    buffer_format(&texts->cmake, "unity_batch(%s %s%s)\n", text_or(target, "TARGET"), name,
                  buffer_text(&sources));
}

void unity_describe(const struct advisor *advisor, struct advice *advice)
{
    struct probe_list batches = {0};
    struct unity_texts texts = {0};
    double saved_s = 0;
    buffer_add(&texts.cmake, unity_cmake);
    advice->after = schedule_copy(advisor->schedule);
    advice->files = (struct strings){0};
    advice->written.count = 0;
    FOR_EACH (probe, &advice->probes)
        if (probe->units.count > 1)
            *LIST_ADD(&batches) = *probe;
    FOR_EACH (batch, &batches) {
        saved_s += merge(&advice->after, &batch->units);
        add_batch(&texts, advisor, advice, batch, (size_t)(batch - batches.items) + 1);
    }
    advice->probes = batches;
    advice->title =
        text_format("compile %s as %zu, in unity batches",
                    quantity_of((long long)advice->files.count, "small file"), batches.count);
    advice->evidence = text_format("%s: each spends most of its time on the same headers, %s in "
                                   "all beyond the first of each batch",
                                   advice_names(&advice->files), quantity_seconds(saved_s));
    recipes_set(advice, NULL, buffer_text(&texts.cmake));
    *LIST_ADD(&advice->written) = (struct advice_file){"unity.txt", buffer_text(&texts.make)};
    advice->make = "compile each unity-N.cu in place of the files that it includes; unity.txt "
                   "lists the objects";
}

void advise_on_unity(struct advisor *advisor)
{
    struct indexes small = {0};
    for (size_t unit = 0; unit < advisor->schedule->compiles.count; unit++)
        if (is_small(advisor, unit))
            *LIST_ADD(&small) = unit;
    /* Where there is little else to do, smaller batches keep the cores busy. */
    size_t largest =
        small.count < advisor->schedule->compiles.count / 2
            ? LARGEST_BATCH
            : MIN(MAX((small.count + (size_t)advisor->setup.jobs - 1) / (size_t)advisor->setup.jobs,
                      2),
                  LARGEST_BATCH);
    if (small.count < LEAST_FILES)
        return;
    struct advice advice = {.id = "unity",
                            .must_try_all = true,
                            .probes = fill_batches(advisor, &small, largest),
                            .price = "an edit compiles its whole batch again, and the files of a "
                                     "batch see each other's static names and macros"};
    unity_describe(advisor, &advice);
    if (advice.probes.count)
        advice_add(advisor, advice, &advice.after);
}
