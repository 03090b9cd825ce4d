#include "report/nested.h"

#include "base/path.h"
#include "cuda/demangle.h"
#include "cuda/includes.h"
#include "cuda/short_names.h"
#include "report/labels.h"
#include "report/origins.h"

#include <sys/param.h>

#define AMOUNTS \
    "wall_s steps_s share cpu_s peak_rss_bytes code_bytes ptx_bytes text_bytes sources instances"

struct nesting {
    const struct scope *scope;
    const struct rollup *root;
    const struct grouping *grouping;
    enum measure sort;
    int64_t limit;
    const struct rollup *path[DIMENSION_COUNT]; /* the row at each level so far */
    struct table *rows, *groups, *shown;
};

static const char *name_for_people(const struct nesting *nesting, enum dimension dimension,
                                   const struct rollup *row)
{
    const char *name = row->label.name;
    switch (dimension) {
    case BY_FILE:
        return labels_of_target(nesting->scope, row->first.target->latest);
    case BY_DIR:
        return path_shown(name);
    case BY_HEADER:
        return includes_name(name, row->first.is_system);
    case BY_ORIGIN:
        return origins_name(row);
    default:
        return name;
    }
}

static void set_amounts(struct table *table, const struct nesting *nesting,
                        const struct rollup *row)
{
    const struct sums *sums = &row->sums;
    double whole_s = nesting->root->sums.seconds;
    table_set(table,
              VALUES(named("wall_s", as_real(sums->seconds)),
                     named("steps_s", as_real(tally_usage(&sums->steps).wall_s)),
                     named("share", as_real(whole_s > 0 ? sums->seconds / whole_s : UNKNOWN)),
                     named("cpu_s", as_real(rollup_usage(row).cpu_s)),
                     named("peak_rss_bytes", as_count(rollup_usage(row).peak_rss_bytes)),
                     named("code_bytes", unless_zero(sums->code_bytes)),
                     named("ptx_bytes", unless_zero(sums->ptx_bytes)),
                     named("text_bytes", unless_zero(sums->text_bytes)),
                     named("sources", unless_zero(row->sources)),
                     named("instances", unless_zero(row->instances))));
}

/* `others` is how many rows this one sums, or 0 for a row of its own. */
static void add_row(struct nesting *nesting, size_t level, const struct rollup *row,
                    const char *name, size_t others)
{
    const struct grouping *grouping = nesting->grouping;
    struct table *table = others || level + 1 == grouping->count ? nesting->rows : nesting->groups;
    nesting->path[level] = row;
    table_add(table, NO_VALUES);
    for (size_t i = 0; i <= level; i++)
        table_set(table, VALUES(named(dimensions[grouping->by[i]].name,
                                      as_text(nesting->path[i]->label.name))));
    set_amounts(table, nesting, row);
    table_set(table, VALUES(named("level", as_count((int64_t)level + 1)),
                            named("others", unless_zero((int64_t)others))));
    table_add(nesting->shown, VALUES(as_text(text_format("%*s%s", 2 * (int)level, "", name))));
    set_amounts(nesting->shown, nesting, row);
}

static bool has_cost(const struct rollup *row)
{
    return row && (row->sums.seconds > 0 || row->sums.code_bytes || row->sums.ptx_bytes);
}

static void add_level(struct nesting *nesting, size_t level, struct rollup *parent)
{
    if (level == nesting->grouping->count)
        return;
    struct largest_rows rows = rollup_largest(parent, nesting->sort, nesting->limit);
    enum dimension dimension = nesting->grouping->by[level];
    struct strings names = {0};
    FOR_EACH (row, &rows)
        strings_add(&names, name_for_people(nesting, dimension, *row));
    if (dimension == BY_TEMPLATE || dimension == BY_KERNEL)
        names = short_names(&names);
    for (size_t i = 0; i < rows.count && i < names.count; i++) {
        add_row(nesting, level, rows.items[i], names.items[i], 0);
        add_level(nesting, level + 1, rows.items[i]);
    }
    if (rows.rest)
        add_row(nesting, level, rows.rest, text_format("(%zu more)", rows.others), rows.others);
    if (has_cost(parent->unnamed)) {
        add_row(nesting, level, parent->unnamed, dimensions[dimension].unnamed, 0);
        add_level(nesting, level + 1, parent->unnamed);
    }
}

void nested_report(struct document *document, const struct scope *scope, struct rollup *costs,
                   enum measure sort, int64_t limit)
{
    const struct grouping *grouping = rollup_grouping(costs);
    struct strings names = {0};
    for (size_t level = 0; level < grouping->count; level++)
        strings_add(&names, dimensions[grouping->by[level]].name);
    const char *keys = text_format("%s " AMOUNTS " level others", strings_join(&names, " "));
    struct nesting nesting = {scope,
                              costs,
                              grouping,
                              sort == MEASURE_WALL ? MEASURE_SECONDS : sort,
                              limit,
                              .rows = table_new(keys),
                              .groups = table_new(keys),
                              .shown = table_new("name " AMOUNTS)};
    add_level(&nesting, 0, costs);
    bool is_parallel = costs_ran_side_by_side(costs);
    document_add_table(document, "rows", nesting.rows, NULL);
    document_add_table(document, "groups", nesting.groups, NULL);
    document_add_table(
        document, NULL, nesting.shown,
        text_format("%s,share%s,peak_rss_bytes=memory,code_bytes=code,text_bytes=text,name=%s",
                    is_parallel ? "wall_s=wall,steps_s=summed" : "wall_s=time",
                    sort == MEASURE_CPU ? ",cpu_s=cpu" : "", strings_join(&names, " > ")));
    if (is_parallel)
        document_say(
            document,
            "Steps ran side by side (--threads): 'wall' is their share of the time that passed.");
    if (grouping_has(grouping, BY_TEMPLATE) || grouping_has(grouping, BY_KERNEL) ||
        grouping_has(grouping, BY_ORIGIN))
        document_say(document, "Below a step, times are estimates: what it took beyond parsing, "
                               "shared by the size of the code.");
    if (grouping_has(grouping, BY_HEADER))
        document_say(document,
                     "A header counts with all that it was the first to bring, so headers do not "
                     "add up. Its time is that text's share of preprocess and cudafe++.");
}
