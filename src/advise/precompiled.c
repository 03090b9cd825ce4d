/* A precompiled header for the C++ files that share their flags and their library headers. */
#include "advise/recipes.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/statistics.h"
#include "cuda/include_graph.h"

#include <math.h>

enum { LEAST_FILES = 4, MOST_READ = 40 };

/* The quickest files of a group do little but parse, and loading the header takes the rest. */
static const double most_files = 0.8, saved_of_quickest = 0.6;
/* Precompiling a header took gcc this many times as long as compiling a file that only includes it.
 */
static const double precompiling_times = 4;

static struct indexes largest_group(const struct schedule *schedule)
{
    struct hash_map totals = {0};
    struct indexes units = {0};
    uint64_t best = 0;
    for (int pass = 0; pass < 2; pass++)
        for (size_t unit = 0; unit < schedule->compiles.count; unit++) {
            const struct measurement *compile = schedule_unit(schedule, unit);
            uint64_t key = hash_text(compile->flag_set, recipes_target_of(compile));
            if (compile->settings->driver != DRIVER_HOST || !text_equal(compile->language, "c++") ||
                !compile->header_set || compile->settings->kind != KIND_COMPILE ||
                !text_starts(compile->settings->host_compiler, "gcc "))
                continue;
            if (!pass && (*hash_map_at(&totals, key) +=
                          (size_t)(1000 * compile->usage.wall_s) + 1) > hash_map_get(&totals, best))
                best = key;
            if (pass && key == best)
                *LIST_ADD(&units) = unit;
        }
    return units;
}

/* A header of C may depend on a macro that the project defines first, so only C++'s are taken. */
static void count_includes(struct table *counts, const struct measurement *unit)
{
    struct header_list headers = details_headers(unit);
    struct include_graph graph = include_graph_read(&headers);
    struct strings names = {0};
    FOR_EACH (edge, &graph) {
        const char *to = headers.items[edge->to].path;
        if (edge->line &&
            !includes_is_system(headers.items[edge->from].path, unit->settings->cuda_headers) &&
            text_ends(path_folder(path_folder(to)), "/c++") && !*path_suffix(to))
            strings_add_once(&names, path_base(to));
    }
    FOR_EACH (name, &names)
        table_add_to(counts, table_row_named(counts, *name), "files", 1);
}

static struct strings common_headers(const struct schedule *schedule, const struct indexes *units)
{
    struct table *counts = table_new("name files");
    struct strings common = {0};
    size_t read = 0;
    for (size_t i = 0; i < units->count; i += 1 + units->count / MOST_READ, read++)
        count_includes(counts, schedule_unit(schedule, units->items[i]));
    FOR_EACH_ROW (row, counts)
        if (table_number(counts, row, "files") >= most_files * (double)read)
            strings_add(&common, text_format("<%s>", table_text(counts, row, "name")));
    strings_sort(&common);
    return common;
}

static double host_seconds(const struct schedule *schedule, size_t unit)
{
    return fmax(schedule_seconds(schedule, unit, ON_CC1PLUS), 1e-9);
}

/* The first file stands for the compile of the header itself, for which the others wait. */
static void precompile(struct schedule *schedule, const struct indexes *units, double quickest_s)
{
    size_t first = schedule->compiles.items[units->items[0]].task;
    for (size_t i = 0; i < units->count; i++) {
        size_t unit = units->items[i];
        double share = quickest_s / host_seconds(schedule, unit);
        schedule_shorten(schedule, unit, ON_CC1PLUS,
                         i ? saved_of_quickest * fmin(share, 1)
                           : (saved_of_quickest - precompiling_times) * share);
        struct task *task = schedule_task_of(schedule, unit);
        if (schedule->compiles.items[unit].task > first)
            task->after = indexes_with(&task->after, first);
    }
}

void advise_on_precompiling(struct advisor *advisor)
{
    struct indexes units = largest_group(advisor->schedule);
    struct strings headers = units.count >= LEAST_FILES ? common_headers(advisor->schedule, &units)
                                                        : (struct strings){0};
    if (!headers.count || !units.items)
        return;
    struct schedule after = schedule_copy(advisor->schedule);
    struct samples times = {0};
    FOR_EACH (unit, &units)
        *LIST_ADD(&times) = host_seconds(&after, *unit);
    double quickest_s = samples_quantile(&times, 1 - most_files);
    const char *text = text_format("#include %s\n", strings_join(&headers, "\n#include ")),
               *target = recipes_target_of(schedule_unit(&after, units.items[0]));
    struct advice advice = {
        .id = "precompiled-header",
        .phases = ON_CC1PLUS,
        .price = "each of those files sees all these headers, and a cache needs settings for it"};
    precompile(&after, &units, quickest_s);
    for (size_t i = 1; i < units.count; i++)
        advice_add_probe(&advice, advisor, units.items[i],
                         (struct variant){.precompiled_text = text});
    strings_add(&advice.files, advice_source(advisor, units.items[0]));
    advice.title = text_format("precompile the standard headers of %s",
                               quantity_of((long long)units.count, "C++ file"));
    advice.evidence = text_format("they have the same flags, and nearly all include %s",
                                  strings_sample(&headers, LEAST_FILES));
    *LIST_ADD(&advice.written) = (struct advice_file){"precompiled.h", text};
    advice.make = "compile precompiled.h with those files' flags and -x c++-header to "
                  "precompiled.h.gch, before them, and give them -include precompiled.h";
    recipes_set(
        &advice, NULL,
        text_format("target_precompile_headers(%s PRIVATE\n    "
                    "\"$<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_LIST_DIR}/precompiled.h>\")\n",
                    text_or(target, "TARGET")));
    advice_add(advisor, advice, &after);
}
