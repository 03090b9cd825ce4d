#include "model/rollup.h"

#include "base/arena.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

const struct dimension_traits dimensions[DIMENSION_COUNT] = {
    [BY_DIR] = {"dir", "(no folder)", MEASURE_SHIPPED, false},
    [BY_FILE] = {"file", "(no file)", MEASURE_SHIPPED, false},
    [BY_ARCH] = {"arch", "all", MEASURE_CODE, false},
    [BY_PHASE] = {"phase", "(between steps)", MEASURE_CODE, false},
    [BY_TEMPLATE] = {"template", "(no template)", MEASURE_CODE, false},
    [BY_KERNEL] = {"kernel", "(no kernel)", MEASURE_CODE, false},
    [BY_HEADER] = {"header", NULL, MEASURE_TEXT, true},
    [BY_ORIGIN] = {"origin", "(no kernel)", MEASURE_CODE, false},
    [BY_KIND] = {"kind", "(the rest)", MEASURE_SHIPPED, false},
};
const struct names dimension_names = NAMES_OF(dimensions, UNKNOWN);

/* What all rows of one rollup share. */
struct rollup_index {
    struct grouping grouping;
    struct hash_map rows, instances; /* by the address of a row, and a key within it */
};

/* Most rows of sizes have no steps, and share this. */
static struct phase_sums no_phases;
static const struct rollup no_row = {.phases = &no_phases};

bool grouping_has(const struct grouping *grouping, enum dimension dimension)
{
    for (size_t level = 0; level < grouping->count; level++)
        if (grouping->by[level] == dimension)
            return true;
    return false;
}

struct label label_of(const char *name)
{
    return (struct label){name, name ? hash_text(0, name) : 0};
}

struct usage tally_usage(const struct tally *tally)
{
    return tally->count ? tally->usage : (struct usage){UNKNOWN, UNKNOWN, UNKNOWN};
}

static double sum_of_known(double a, double b)
{
    if (a < 0 || b < 0)
        return fmax(a, b);
    return a + b;
}

static void add_tally(struct tally *sum, const struct tally *part)
{
    if (!part->count)
        return;
    struct usage before = tally_usage(sum);
    sum->usage = (struct usage){sum_of_known(before.wall_s, part->usage.wall_s),
                                sum_of_known(before.cpu_s, part->usage.cpu_s),
                                MAX(before.peak_rss_bytes, part->usage.peak_rss_bytes)};
    sum->count += part->count;
}

static void add_sums(struct sums *sum, const struct sums *part)
{
    sum->seconds += part->seconds;
    add_tally(&sum->wholes, &part->wholes);
    add_tally(&sum->steps, &part->steps);
    sum->code_bytes += part->code_bytes;
    sum->ptx_bytes += part->ptx_bytes;
    sum->text_bytes += part->text_bytes;
    sum->shipped_bytes += part->shipped_bytes;
    sum->device_bytes += part->device_bytes;
    sum->unpacked_bytes = sum_or_unknown(sum->unpacked_bytes, part->unpacked_bytes);
    sum->count += part->count;
    sum->registers = MAX(sum->registers, part->registers);
    sum->digest += part->digest;
}

static void add_phase(struct rollup *row, enum phase phase, const struct tally *steps,
                      double seconds)
{
    if (!steps->count)
        return;
    if (row->phases == &no_phases)
        row->phases = ARENA_NEW(struct phase_sums);
    add_tally(&row->phases->of[phase], steps);
    row->phases->seconds[phase] += seconds;
}

static uint64_t key_within(const struct rollup *row, uint64_t key)
{
    return hash_number(key, (int64_t)(uintptr_t)row);
}

static void add_cost(struct rollup *row, const struct cost *cost, const struct sums *sums)
{
    add_sums(&row->sums, sums);
    add_phase(row, cost->phase, &sums->steps, sums->seconds);
    const struct cost_source *from = &cost->from;
    const struct measurement *unit = from->target ? from->target->latest : from->unit;
    row->sources += unit && unit->source && unit != row->last_source;
    row->last_source = unit;
    uint64_t instance = cost->labels[BY_KERNEL].key;
    if (instance && instance != row->last_instance && instance != row->label.key)
        row->instances += !(*hash_map_at(&row->index->instances, key_within(row, instance)))++;
    else if (instance && !row->instances)
        row->instances = 1;
    row->last_instance = instance;
}

static struct rollup *new_row(struct rollup_index *index, struct label label,
                              struct cost_source first)
{
    struct rollup *row = ARENA_NEW(struct rollup);
    *row = (struct rollup){.label = label, .first = first, .phases = &no_phases, .index = index};
    return row;
}

struct rollup *rollup_new(struct grouping grouping)
{
    struct rollup_index *index = ARENA_NEW(struct rollup_index);
    index->grouping = grouping;
    return new_row(index, label_of(NULL), (struct cost_source){0});
}

const struct grouping *rollup_grouping(const struct rollup *rollup)
{
    return &rollup->index->grouping;
}

static struct rollup *row_within(struct rollup *parent, struct label label, const struct cost *cost)
{
    if (!label.key) {
        if (!parent->unnamed)
            parent->unnamed = new_row(parent->index, label, cost->from);
        return parent->unnamed;
    }
    if (parent->last && parent->last->label.key == label.key)
        return parent->last;
    uint64_t key = key_within(parent, label.key);
    parent->last = hash_map_find(&parent->index->rows, key);
    if (!parent->last) {
        parent->last =
            hash_map_put(&parent->index->rows, key, new_row(parent->index, label, cost->from));
        parent->last->position = parent->count;
        *LIST_ADD(parent) = parent->last;
    }
    return parent->last;
}

/* The cost of a header is also in other rows, so the levels above the headers leave it out. */
static size_t first_level_of(const struct grouping *grouping, const struct cost *cost)
{
    for (size_t level = 0; level < grouping->count; level++)
        if (dimensions[grouping->by[level]].overlaps && cost->labels[grouping->by[level]].key)
            return level + 1;
    return 0;
}

struct rollup *rollup_add(struct rollup *root, const struct cost *cost)
{
    const struct grouping *grouping = &root->index->grouping;
    size_t first_level = first_level_of(grouping, cost);
    struct sums sums = cost->sums;
    struct rollup *row = root;
    for (size_t level = 0;; level++) {
        if (level >= first_level)
            add_cost(row, cost, &sums);
        if (level == grouping->count)
            return row;
        enum dimension dimension = grouping->by[level];
        if (!cost->labels[dimension].key && dimensions[dimension].overlaps)
            return row;
        /* The memory and the CPU time of a whole compile belong to none of its parts. */
        if (!cost->labels[dimension].key || dimension == BY_KIND)
            sums.wholes.count = 0;
        row = row_within(row, cost->labels[dimension], cost);
    }
}

struct rollup *rollup_add_to(struct rollup *root, const char *name, struct sums sums)
{
    struct cost cost = {.phase = PHASE_OTHER, .sums = sums};
    cost.labels[root->index->grouping.by[0]] = label_of(name);
    return rollup_add(root, &cost);
}

void rollup_add_row(struct rollup *root, const struct rollup *row, struct cost as)
{
    as.from = row->first;
    as.sums = row->sums;
    as.sums.steps.count = 0;
    for (enum phase phase = 0; phase <= PHASE_OTHER; phase++) {
        struct cost steps = as;
        steps.phase = phase;
        steps.sums =
            (struct sums){.seconds = row->phases->seconds[phase], .steps = row->phases->of[phase]};
        as.sums.seconds -= steps.sums.seconds;
        if (steps.sums.steps.count)
            rollup_add(root, &steps);
    }
    rollup_add(root, &as);
}

const struct rollup *rollup_find(const struct rollup *parent, struct label label)
{
    const struct rollup *row =
        parent->count ? hash_map_find(&parent->index->rows, key_within(parent, label.key)) : NULL;
    return row ? row : &no_row;
}

struct usage rollup_usage(const struct rollup *row)
{
    return tally_usage(row->sums.wholes.count ? &row->sums.wholes : &row->sums.steps);
}

static double rollup_amount(const struct rollup *row, enum measure measure)
{
    switch (measure) {
    case MEASURE_SECONDS:
        return row->sums.seconds;
    case MEASURE_WALL:
        return rollup_usage(row).wall_s;
    case MEASURE_CPU:
        return rollup_usage(row).cpu_s;
    case MEASURE_MEMORY:
        return (double)rollup_usage(row).peak_rss_bytes;
    case MEASURE_CODE:
        return (double)row->sums.code_bytes;
    case MEASURE_TEXT:
        return (double)row->sums.text_bytes;
    case MEASURE_SHIPPED:
        return (double)row->sums.shipped_bytes;
    default:
        return row->phases->of[measure - MEASURE_PHASE].usage.wall_s;
    }
}

static int largest_first(const void *left, const void *right, void *by)
{
    const struct rollup *a = *(struct rollup *const *)left, *b = *(struct rollup *const *)right;
    enum measure measure = *(const enum measure *)by;
    int order = ORDER_OF(rollup_amount(b, measure), rollup_amount(a, measure));
    if (!order)
        order = strverscmp(a->label.name, b->label.name);
    return order ? order : ORDER_OF(a->label.key, b->label.key);
}

struct largest_rows rollup_largest(struct rollup *parent, enum measure measure, int64_t limit)
{
    if (parent->count)
        qsort_r((void *)parent->items, parent->count, sizeof(struct rollup *), largest_first,
                &measure);
    struct largest_rows rows = {.items = parent->items, .count = MIN(parent->count, (size_t)limit)};
    rows.others = parent->count - rows.count;
    if (rows.others)
        rows.rest = new_row(parent->index, label_of(NULL), (struct cost_source){0});
    for (size_t i = rows.count; rows.rest && i < parent->count; i++) {
        const struct rollup *row = parent->items[i];
        add_sums(&rows.rest->sums, &row->sums);
        for (enum phase phase = 0; phase <= PHASE_OTHER; phase++)
            add_phase(rows.rest, phase, &row->phases->of[phase], row->phases->seconds[phase]);
    }
    return rows;
}

static int largest_change_first(const void *left, const void *right)
{
    const struct row_change *a = left, *b = right;
    int order = ORDER_OF(fabs(b->change), fabs(a->change));
    if (!order)
        order = strverscmp(a->label.name, b->label.name);
    return order ? order : ORDER_OF(a->label.key, b->label.key);
}

struct row_changes rollup_subtract(const struct rollup *before, const struct rollup *after,
                                   enum measure measure)
{
    struct row_changes changes = {0};
    FOR_EACH (row, after)
        *LIST_ADD(&changes) =
            (struct row_change){(*row)->label, rollup_find(before, (*row)->label), *row, 0};
    FOR_EACH (row, before)
        if (!rollup_find(after, (*row)->label)->label.key)
            *LIST_ADD(&changes) = (struct row_change){(*row)->label, *row, &no_row, 0};
    FOR_EACH (each, &changes)
        each->change = rollup_amount(each->after, measure) - rollup_amount(each->before, measure);
    LIST_SORT(&changes, largest_change_first);
    return changes;
}
