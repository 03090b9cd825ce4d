#include "page/calls.h"

#include "base/arena.h"
#include "base/json.h"
#include "base/path.h"
#include "compare/diff.h"
#include "cuda/demangle.h"
#include "cuda/short_names.h"
#include "model/costs.h"
#include "model/details.h"
#include "page/packed.h"
#include "report/labels.h"
#include "report/rebuilt.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { LEAST_ROOM = 100000, FILES_WITH_HISTORY = 500, PAST_COMPILES = 20 };

struct placed_unit {
    const struct measurement *unit;
    size_t call, position;
};

struct placed_units {
    LIST_OF(struct placed_unit);
};

struct call_layout {
    const struct export_source *source;
    FILE *out;
    size_t most_bytes;
    struct recorded_calls calls;
    struct placed_units units, slowest; /* the same units, in two orders */
    /* These lead from the id of a set to its position, + 1. */
    struct hash_map flag_sets, kernel_sets;
};

static struct value milliseconds(double seconds)
{
    return as_count(seconds < 0 ? UNKNOWN : llround(1000 * seconds));
}

static struct value kibibytes(int64_t bytes)
{
    return as_count(bytes < 0 ? UNKNOWN : bytes / 1024);
}

static struct value position_in(const struct hash_map *sets, uint64_t set)
{
    return as_count(set ? (int64_t)hash_map_get(sets, set) - 1 : UNKNOWN);
}

static int by_call(const void *left, const void *right)
{
    const struct placed_unit *a = left, *b = right;
    return a->call != b->call ? ORDER_OF(a->call, b->call) : ORDER_OF(a->unit->n, b->unit->n);
}

static int slowest_first(const void *left, const void *right)
{
    const struct placed_unit *a = left, *b = right;
    int order = ORDER_OF(b->unit->usage.wall_s, a->unit->usage.wall_s);
    return order ? order : by_call(a, b);
}

static void number_set(struct hash_map *sets, uint64_t set)
{
    size_t count = sets->count;
    if (set && !hash_map_get(sets, set))
        *hash_map_at(sets, set) = count + 1;
}

/* Sets are ranked by their slowest user, since the last ones are left out of a page that is full.
 */
static void place_units(struct call_layout *layout)
{
    struct measurement_list units =
        measurement_read_all(measurement_select_build(layout->source->build));
    struct hash_map calls = {0};
    FOR_EACH (call, &layout->calls)
        *hash_map_at(&calls, hash_number(0, call->id)) = (size_t)(call - layout->calls.items);
    FOR_EACH (unit, &units)
        *LIST_ADD(&layout->units) =
            (struct placed_unit){*unit, hash_map_get(&calls, hash_number(0, (*unit)->call_id)), 0};
    LIST_SORT(&layout->units, by_call);
    FOR_EACH (placed, &layout->units) {
        placed->position = layout->slowest.count;
        *LIST_ADD(&layout->slowest) = *placed;
    }
    LIST_SORT(&layout->slowest, slowest_first);
    FOR_EACH (placed, &layout->slowest) {
        number_set(&layout->flag_sets, placed->unit->flag_set);
        number_set(&layout->kernel_sets, placed->unit->kernel_set);
    }
}

/* Calls with the same tools and effective flags share a profile. */
static size_t profile_of(struct table *profiles, struct hash_map *places, const char *compiler,
                         const struct settings *settings, const struct measurement *unit)
{
    const char *label = unit ? labels_of_flags(unit) : settings->label;
    size_t *place = hash_map_at(places, hash_text(hash_text((uintptr_t)settings, compiler), label));
    if (!*place) {
        table_add(profiles,
                  VALUES(as_text(names_at(&call_kind_names, settings->kind)), as_text(compiler),
                         as_text(settings->toolkit_version), as_text(label)));
        labels_set_flags(profiles, settings);
        *place = profiles->rows.count;
    }
    return *place - 1;
}

static struct table *write_calls(const struct call_layout *layout)
{
    const struct recorded_build *build = layout->source->build;
    struct table *profiles = table_new("kind compiler toolkit_version label " LABELS_FLAG_COLUMNS);
    struct packer packer = packed_start(
        "calls", "start_ms wall_ms peak_kib exit_status profile flag_set", SIZE_MAX, layout->out);
    struct hash_map places = {0};
    size_t next = 0;
    FOR_EACH (call, &layout->calls) {
        const struct measurement *unit = NULL;
        for (; next < layout->units.count && layout->units.items[next].unit->call_id == call->id;
             next++)
            unit = layout->units.items[next].unit;
        const struct settings *settings =
            unit ? unit->settings : measurement_settings_of(build->history, call->id);
        packed_add(
            &packer,
            VALUES(as_change(round(1000 * (call->started_at - build->started_at))),
                   milliseconds(call->usage.wall_s), kibibytes(call->usage.peak_rss_bytes),
                   as_count(call->exit_status),
                   as_count((int64_t)profile_of(profiles, &places, call->compiler, settings, unit)),
                   position_in(&layout->flag_sets, call->flag_set)));
    }
    packed_end(&packer);
    return profiles;
}

static uint64_t unit_key(const struct measurement *unit)
{
    return hash_number((uint64_t)unit->call_id, unit->n);
}

/* Folders repeat, so they are apart from names. */
static void write_units(const struct call_layout *layout)
{
    struct packer packer = packed_start(
        "units",
        "call source_folder source_name output_folder output_name outcome wall_ms cpu_ms peak_kib "
        "output_bytes kernel_set before_ms after_ms verdict reason",
        SIZE_MAX, layout->out);
    const struct pair_list *all = layout->source->verdict
                                      ? &layout->source->verdict->comparison->pairs
                                      : &(struct pair_list){0};
    struct hash_map pairs = {0};
    FOR_EACH (pair, all)
        if (pair->after)
            hash_map_put(&pairs, unit_key(pair->new.latest), pair);
    FOR_EACH (placed, &layout->units) {
        const struct measurement *unit = placed->unit;
        const struct pair *pair = hash_map_find(&pairs, unit_key(unit));
        packed_add(
            &packer,
            VALUES(as_count((int64_t)placed->call),
                   as_text(unit->source ? path_folder(unit->source) : NULL),
                   as_text(unit->source ? path_base(unit->source) : NULL),
                   as_text(unit->output ? path_folder(unit->output) : NULL),
                   as_text(unit->output ? path_base(unit->output) : NULL),
                   as_text(unit->interrupted ? "interrupted"
                                             : measurement_outcome_name(unit->outcome)),
                   milliseconds(unit->usage.wall_s), milliseconds(unit->usage.cpu_s),
                   kibibytes(unit->usage.peak_rss_bytes), as_count(unit->output_bytes),
                   position_in(&layout->kernel_sets, unit->kernel_set),
                   milliseconds(pair ? pair->after->usage.wall_s - pair_change_s(pair) : UNKNOWN),
                   milliseconds(pair ? pair->after->usage.wall_s : UNKNOWN),
                   as_text(pair ? diff_word_for(pair) : NULL), as_text(rebuilt_reason(unit))));
    }
    packed_end(&packer);
}

static const char *json_count(int count)
{
    return count < 0 ? "null" : text_format("%d", count);
}

/* A connection keeps one copy of each text, so their addresses tell the kinds of step apart. */
static const char *kind_of_step(struct hash_map *kinds, const struct recorded_step *step)
{
    const uintptr_t parts[] = {step->phase, (uintptr_t)step->program, (uintptr_t)step->arch,
                               (uintptr_t)step->unit, (uintptr_t)step->exit_status};
    uint64_t key = hash_bytes(0, parts, sizeof parts);
    const char *known = hash_map_find(kinds, key);
    return known
               ? known
               : hash_map_put(kinds, key,
                              text_format("[%s,%s,%s,%s,%s]", json_string(phase_name(step->phase)),
                                          json_string(step->program), json_string(step->arch),
                                          json_count(step->unit), json_count(step->exit_status)));
}

/* There are many, so each number is a small difference, and what repeats is one text. */
static void write_steps(const struct call_layout *layout)
{
    struct packer packer =
        packed_start("steps", "call what gap_ms wall_ms idle_ms peak_kib", SIZE_MAX, layout->out);
    struct recorded_steps steps = {0};
    struct hash_map kinds = {0};
    FOR_EACH (call, &layout->calls) {
        double end_ms = 0;
        details_steps_of_call(layout->source->build->history, call->id, &steps);
        FOR_EACH (step, &steps) {
            double start_ms = round(1000 * step->offset_s),
                   wall_ms = round(1000 * step->usage.wall_s);
            packed_add(&packer, VALUES(as_count(call - layout->calls.items),
                                       as_text(kind_of_step(&kinds, step)),
                                       as_change(start_ms - end_ms), as_change(wall_ms),
                                       step->usage.cpu_s < 0
                                           ? as_count(UNKNOWN)
                                           : as_change(wall_ms - round(1000 * step->usage.cpu_s)),
                                       kibibytes(step->usage.peak_rss_bytes)));
            end_ms = start_ms + wall_ms;
        }
    }
    packed_end(&packer);
}

/* Of a source that is built twice, only the output that the finding names is marked. */
static void write_blame(struct packer *packer, const struct call_layout *layout, size_t row)
{
    enum { NAMED = 1, WITH_OUTPUT };
    struct strings files = layout->source->findings.items[row].files,
                   outputs = layout->source->findings.items[row].outputs;
    struct hash_map blamed = {0}, blamed_outputs = {0};
    FOR_EACH (file, &files)
        *hash_map_at(&blamed, hash_text(0, *file)) = NAMED;
    FOR_EACH (output, &outputs)
        *hash_map_at(&blamed_outputs, hash_text(0, *output)) = NAMED;
    for (int pass = 0; pass < 2 && files.count; pass++)
        FOR_EACH (placed, &layout->units) {
            uint64_t key = hash_text(0, measurement_path(placed->unit));
            size_t mark = hash_map_get(&blamed, key);
            bool has_output =
                mark && hash_map_get(&blamed_outputs, hash_text(0, placed->unit->output));
            if (!pass && has_output)
                *hash_map_at(&blamed, key) = WITH_OUTPUT;
            if (pass && (has_output || mark == NAMED))
                packed_add(packer,
                           VALUES(as_count((int64_t)placed->position), as_count((int64_t)row)));
        }
}

static void write_blames(const struct call_layout *layout)
{
    struct packer packer = packed_start("blames", "unit finding", SIZE_MAX, layout->out);
    for (size_t row = 0; row < layout->source->findings.count; row++)
        write_blame(&packer, layout, row);
    packed_end(&packer);
}

/* The last compiles of the slowest files, up to this one. */
static void write_history(const struct call_layout *layout)
{
    struct packer packer = packed_start("history", "set started_at wall_ms", SIZE_MAX, layout->out);
    size_t files = 0;
    FOR_EACH (placed, &layout->slowest) {
        if (placed->unit->outcome != UNIT_MEASURED || files++ >= FILES_WITH_HISTORY)
            continue;
        struct measurement_list past = measurement_past_compiles(placed->unit, PAST_COMPILES);
        for (size_t i = past.count; i--;)
            packed_add(&packer, VALUES(as_count((int64_t)placed->position),
                                       as_count(llround(past.items[i]->started_at)),
                                       milliseconds(past.items[i]->usage.wall_s)));
    }
    packed_end(&packer);
}

static size_t room_left(const struct call_layout *layout)
{
    return (size_t)MAX((long)layout->most_bytes - ftell(layout->out), LEAST_ROOM);
}

static void write_flags(const struct call_layout *layout)
{
    struct packer packer =
        packed_start("flags", "set spelling origin matters", room_left(layout) / 2, layout->out);
    int64_t set = 0;
    FOR_EACH (placed, &layout->slowest) {
        if (packer.is_cut || !placed->unit->flag_set ||
            position_in(&layout->flag_sets, placed->unit->flag_set).integer != set)
            continue;
        const struct recorded_flags *flags = details_flags(placed->unit);
        FOR_EACH (flag, flags)
            packed_add(&packer, VALUES(as_count(set), as_text(flag->spelling),
                                       as_text(flag->origin), as_count(flag->effect != NULL)));
        set++;
    }
    packed_end(&packer);
}

/* Making them takes many times their size, so only the result is kept. */
static struct strings labels_of(const struct strings *names)
{
    static struct buffer joined;
    struct arena_mark mark = arena_mark();
    struct strings made = short_names(names), kept = {0};
    joined.size = 0;
    FOR_EACH (label, &made) {
        ARENA_LASTING;
        buffer_add_n(&joined, *label, strlen(*label) + 1);
    }
    arena_release(mark);
    for (size_t at = 0; at < joined.size; at += strlen(joined.data + at) + 1)
        strings_add(&kept, text_copy(joined.data + at));
    return kept;
}

static void write_kernels(const struct call_layout *layout)
{
    struct packer packer =
        packed_start("kernels",
                     "set name label arch registers spill_store_bytes stack_bytes "
                     "shared_bytes code_bytes occupancy_percent",
                     room_left(layout), layout->out);
    struct kernel_list kernels = {0};
    int64_t set = 0;
    FOR_EACH (placed, &layout->slowest) {
        const struct measurement *unit = placed->unit;
        if (packer.is_cut || !unit->kernel_set ||
            position_in(&layout->kernel_sets, unit->kernel_set).integer != set)
            continue;
        details_kernel_set(unit->build->history, unit->kernel_set, &kernels);
        struct strings names = {0};
        FOR_EACH (kernel, &kernels)
            strings_add(&names, details_symbol_name(unit, kernel->name));
        struct strings labels = labels_of(&names);
        for (size_t i = 0; i < names.count && i < labels.count; i++) {
            const struct kernel *kernel = &kernels.items[i];
            packed_add(&packer,
                       VALUES(as_count(set), as_text(names.items[i]), as_text(labels.items[i]),
                              as_text(kernel->arch), as_count(kernel->registers),
                              as_count(kernel->spill_store_bytes), as_count(kernel->stack_bytes),
                              as_count(kernel->shared_bytes), as_count(kernel->code_bytes),
                              as_count(llround(100 * kernels_occupancy(kernel)))));
        }
        set++;
    }
    packed_end(&packer);
}

static void write_charges(const struct call_layout *layout)
{
    struct packer packer = packed_start(
        "charges", "set name template origin cicc_ms ptxas_ms fatbinary_ms host_ms code_bytes",
        room_left(layout) / 3, layout->out);
    size_t files = 0;
    FOR_EACH (placed, &layout->slowest) {
        if (packer.is_cut || placed->unit->outcome != UNIT_MEASURED ||
            !measurement_is_cuda(placed->unit))
            continue;
        packer.is_cut = files++ == FILES_WITH_CHARGES;
        const struct rollup *kernels = costs_of(placed->unit, GROUPED(BY_KERNEL));
        struct strings names = {0};
        FOR_EACH (kernel, kernels)
            strings_add(&names, (*kernel)->label.name);
        struct strings labels = labels_of(&names);
        for (size_t i = 0; i < labels.count; i++) {
            struct rollup *const *kernel = &kernels->items[i];
            const char *name = (*kernel)->label.name;
            const double *seconds = (*kernel)->phases->seconds;
            packed_add(&packer,
                       VALUES(as_count((int64_t)placed->position), as_text(labels.items[i]),
                              as_text(demangle_family(name)),
                              as_text(details_origin(placed->unit, name).name),
                              milliseconds(seconds[PHASE_CICC]), milliseconds(seconds[PHASE_PTXAS]),
                              milliseconds(seconds[PHASE_FATBINARY]),
                              milliseconds(seconds[PHASE_CC1PLUS]),
                              as_count((*kernel)->sums.code_bytes)));
        }
    }
    packed_end(&packer);
}

struct table *calls_write(const struct export_source *source, size_t most_bytes, FILE *out)
{
    struct call_layout layout = {.source = source,
                                 .out = out,
                                 .most_bytes = most_bytes,
                                 .calls = details_calls_of(source->build)};
    place_units(&layout);
    struct table *profiles = write_calls(&layout);
    void (*const writers[])(const struct call_layout *) = {
        write_units,   write_steps, write_blames, write_history,
        write_charges, write_flags, write_kernels};
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        struct arena_mark mark = arena_mark();
        writers[i](&layout);
        arena_release(mark);
    }
    return profiles;
}
