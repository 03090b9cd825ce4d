#include "size/savings.h"

#include "base/json.h"
#include "size/rows.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_FILES = 20 };

/* All the repeated holdings of one name. */
struct repeat {
    const struct holding *example;
    struct strings archs, files;
    int64_t copies, each_bytes;
    double wasted_bytes, wasted_unpacked_bytes;
};

struct search {
    struct {
        LIST_OF(struct repeat);
    } repeats;
    struct hash_map copies, repeat_places;
};

static bool is_data_in_ptx(const struct holding *holding)
{
    return holding->role == SYMBOL_DATA && text_starts(holding->arch, "compute_");
}

static uint64_t key_of_name(const struct holding *holding)
{
    return hash_number(hash_text(holding->role, holding->name->readable), is_data_in_ptx(holding));
}

/* The number of copies with this name and these bytes. */
static size_t *copies_of(struct search *search, const struct holding *holding)
{
    uint64_t key = hash_number(key_of_name(holding), (int64_t)holding->digest);
    /* No change to the source spares the copy that a device link makes. */
    key = hash_number(key, holding->place == PLACE_RELOCATABLE);
    return hash_map_at(&search->copies,
                       holding->role == SYMBOL_DATA ? key : hash_text(key, holding->arch));
}

static void add_repeat(struct search *search, const struct holding *holding, int64_t copies)
{
    size_t *place = hash_map_at(&search->repeat_places, key_of_name(holding));
    if (!*place || !search->repeats.items) {
        LIST_ADD(&search->repeats)->example = holding;
        *place = search->repeats.count;
    }
    struct repeat *repeat = &search->repeats.items[*place - 1];
    /* Copies can be packed differently, so the one that would stay is taken at their mean. */
    double wasted_share = (double)(copies - 1) / (double)copies;
    repeat->wasted_bytes += (double)holding->shipped_bytes * wasted_share;
    repeat->wasted_unpacked_bytes += (double)holding->unpacked_bytes * wasted_share;
    repeat->copies += holding->copies;
    repeat->each_bytes = MAX(repeat->each_bytes, holding->own_bytes);
    strings_add_once(&repeat->archs, holding->arch);
    if (repeat->files.count < MOST_FILES)
        strings_add_once(&repeat->files, holding->member->name);
}

static const char *how_stored(const struct repeat *repeat)
{
    long long archs = (long long)repeat->archs.count, copies = repeat->copies;
    if (archs == 1)
        return text_format("%lld in %s", copies, repeat->archs.items[0]);
    if (copies % archs)
        return text_format("%lld in %lld architectures", copies, archs);
    return text_format("%lld x %lld architectures", copies / archs, archs);
}

static void add_row(struct duplicates *duplicates, const struct repeat *repeat)
{
    const struct holding *example = repeat->example;
    int64_t wasted = (int64_t)(repeat->wasted_bytes + 0.5);
    duplicates->wasted_bytes += wasted;
    duplicates->wasted_data_bytes += example->role == SYMBOL_DATA ? wasted : 0;
    table_add(
        duplicates->table,
        VALUES(as_text(example->name->readable),
               as_text(is_data_in_ptx(example) ? "data in PTX" : rows_role_name(example->role)),
               as_count(repeat->copies), as_text(how_stored(repeat)), as_count(repeat->each_bytes),
               as_count(wasted), as_count((int64_t)(repeat->wasted_unpacked_bytes + 0.5)),
               as_text(rows_arch_list(&repeat->archs)), as_text(json_array(&repeat->files))));
}

struct duplicates duplicates_find(const struct inventory *inventory)
{
    struct search search = {0};
    FOR_EACH (holding, &inventory->holdings)
        *copies_of(&search, *holding) += (size_t)(*holding)->copies;
    FOR_EACH (holding, &inventory->holdings) {
        int64_t copies = (int64_t)*copies_of(&search, *holding);
        if (copies > 1)
            add_repeat(&search, *holding, copies);
    }
    struct duplicates duplicates = {.table =
                                        table_new("name kind copies stored each_bytes wasted_bytes "
                                                  "wasted_unpacked_bytes archs files")};
    FOR_EACH (repeat, &search.repeats)
        add_row(&duplicates, repeat);
    table_sort(duplicates.table, "wasted_bytes");
    return duplicates;
}

/* Two versions of zstd differ by less than this, and a sample by less than that. */
static const double LEAST_SAVING = 0.02, LEAST_SAMPLED_SAVING = 0.05;

static const struct {
    const char *name, *flags;
} modes[] = {
    [MODE_SPEED] = {"speed", "-Xfatbin=-compress-all"},
    [MODE_BALANCE] = {"balance", "--compress-mode=balance -Xfatbin=-compress-all"},
    [MODE_SIZE] = {"size", "--compress-mode=size"},
};

static int newest_release(const struct inventory *inventory)
{
    int newest = 0;
    FOR_EACH (group, &inventory->groups)
        newest = group->newest_release > newest ? group->newest_release : newest;
    return newest;
}

/* -compress-all alone means LZ4 before CUDA 13, and zstd from then on. */
static const char *flags_of(enum compression_mode mode, int release)
{
    enum { RELEASE_OF_DEFAULT_ZSTD = 130 };
    if (release && release < RELEASE_OF_DEFAULT_ZSTD)
        return modes[mode].flags;
    if (mode == MODE_SPEED)
        return "--compress-mode=speed -Xfatbin=-compress-all";
    return release && mode == MODE_BALANCE ? modes[MODE_SPEED].flags : modes[mode].flags;
}

/* NULL where the file asks as much of the driver and of nvcc already. */
static const char *price_of(enum compression_mode mode, const struct gpu_coverage *coverage)
{
    enum { RELEASE_OF_MODES = 128 };
    int release = newest_release(coverage->inventory);
    struct gpu_list gpus = gpus_judge(coverage, NULL);
    struct strings needs = {0};
    if (mode != MODE_SPEED && gpus_oldest_release(&gpus) < RELEASE_OF_ZSTD)
        strings_add(&needs, text_format("driver %s", gpus_driver_of(RELEASE_OF_ZSTD)));
    if (mode != MODE_SPEED && release && release < RELEASE_OF_MODES)
        strings_add(&needs, "nvcc 12.8");
    return needs.count ? text_format("needs %s", strings_join(&needs, ", ")) : NULL;
}

static void add_compression(struct savings *savings, const struct gpu_coverage *coverage,
                            enum compression_mode mode)
{
    const struct inventory *inventory = coverage->inventory;
    const struct compression *compression = &inventory->compression;
    bool is_exact = !compression->is_sampled && !inventory->is_in_package;
    double saved = (double)compression->shipped_bytes - compression->packed.bytes[mode];
    double least = is_exact ? LEAST_SAVING : LEAST_SAMPLED_SAVING;
    /* A wheel would pack LZ4's output again, which we do not measure. */
    if (isnan(saved) || saved <= least * (double)compression->shipped_bytes ||
        (mode == MODE_SPEED && inventory->is_in_package))
        return;
    *LIST_ADD(savings) = (struct saving){.subject = modes[mode].name,
                                         .flags = flags_of(mode, newest_release(inventory)),
                                         .price = price_of(mode, coverage),
                                         .bytes = (int64_t)saved,
                                         .is_exact = is_exact,
                                         .cpu_s = compression->packed.cpu_s[mode]};
}

static enum support support_in(const struct gpu_list *gpus, int arch, int64_t *missing)
{
    FOR_EACH (gpu, gpus) {
        *missing = gpu->missing_modules;
        if (gpu->arch == arch)
            return gpu->support;
    }
    return RUNS_NOT;
}

const char *savings_effect_on_gpus(const struct gpu_list *before, const struct gpu_list *after)
{
    static const char *const effects[] = {[RUNS_NOT] = "no code for",
                                          [RUNS_PARTLY_BY_JIT] = "only some code, by JIT, for",
                                          [RUNS_PARTLY] = "only some code for",
                                          [RUNS_BY_JIT] = "JIT on",
                                          [RUNS_DIRECTLY] = "machine code for"};
    /* A GPU that is as it was gets a support that no effect has. */
    struct gpu_list changed = {0};
    FOR_EACH (gpu, after) {
        int64_t missing;
        struct gpu_support *copy = LIST_ADD(&changed);
        *copy = *gpu;
        if (support_in(before, gpu->arch, &missing) == gpu->support &&
            (gpu->support == RUNS_NOT || missing == gpu->missing_modules))
            copy->support = COUNT_OF(effects);
    }
    struct strings words = {0};
    for (enum support support = 0; support < COUNT_OF(effects); support++)
        if (gpus_with(&changed, support))
            strings_add(&words,
                        text_format("%s %s", effects[support], gpus_with(&changed, support)));
    return words.count ? strings_join(&words, "; ") : NULL;
}

/* We cannot tell when a program loads the code that it keeps in arrays. */
static bool has_unjudged_code(const struct gpu_coverage *coverage, const char *arch)
{
    FOR_EACH (group, &coverage->inventory->groups)
        if (group->place == PLACE_EMBEDDED && text_equal(group->arch, arch))
            return true;
    return !coverage->count;
}

static const char *price_of_dropping(const struct gpu_coverage *coverage, const char *arch)
{
    if (text_starts(arch, "lto_"))
        return "no link-time optimisation";
    struct gpu_list before = gpus_judge(coverage, NULL), after = gpus_judge(coverage, arch);
    const char *effect = savings_effect_on_gpus(&before, &after);
    if (effect)
        return effect;
    for (size_t i = 0; i < before.count && i < after.count; i++)
        if (after.items[i].jit_modules > before.items[i].jit_modules)
            return text_format("more JIT on %s", after.items[i].name);
    if (has_unjudged_code(coverage, arch))
        return "unknown";
    return text_starts(arch, "sm_") ? "its GPUs run other code, perhaps more slowly"
                                    : "none: its GPUs use other code";
}

struct savings savings_list(const struct inventory *inventory, const struct gpu_coverage *coverage)
{
    enum { MOST_DROPS = 40 };
    struct savings savings = {0};
    for (int mode = MODE_COUNT - 1; mode >= 0; mode--)
        add_compression(&savings, coverage, mode);
    struct largest_rows archs =
        rollup_largest(rows_group(inventory, SIZE_BY_ARCH), MEASURE_SHIPPED, UNKNOWN);
    size_t device_archs = 0;
    FOR_EACH (row, &archs)
        device_archs += rows_is_for_device(*row);
    FOR_EACH (row, &archs)
        if (rows_is_for_device(*row) && device_archs > 1 && savings.count < MOST_DROPS)
            *LIST_ADD(&savings) =
                (struct saving){.drops = true,
                                .subject = (*row)->label.name,
                                .price = price_of_dropping(coverage, (*row)->label.name),
                                .bytes = (*row)->sums.shipped_bytes,
                                .is_exact = !inventory->is_in_package,
                                .cpu_s = UNKNOWN};
    return savings;
}

struct table *savings_table(const struct savings *savings, const struct inventory *inventory)
{
    struct table *table = table_new("action subject flags saved_bytes share exact cpu_s price");
    FOR_EACH (saving, savings)
        table_add(table,
                  VALUES(as_text(saving->drops ? "drop" : "compress"), as_text(saving->subject),
                         as_text(saving->flags), as_count(saving->bytes),
                         as_real((double)saving->bytes / (double)inventory->file_bytes),
                         as_count(saving->is_exact), as_real(saving->cpu_s),
                         as_text(saving->price)));
    return table;
}
