#include "report/origins.h"

#include "base/path.h"
#include "base/quantity.h"
#include "model/places.h"
#include "report/templates.h"

#include <sys/param.h>

/* A row with less than this share is left out for people. */
static const double least_share = 0.01;

enum { MOST_PLACES = 50, NAMED_ORIGINS = 3 };

static struct origin origin_of_row(const struct rollup *row)
{
    return (struct origin){row->label.name, row->first.origin};
}

const char *origins_name(const struct rollup *origin)
{
    return origin_shown(origin_of_row(origin));
}

static struct place place_of(const struct rollup *origin)
{
    struct own_files files = places_files(origin->first.unit, false);
    return places_of_origin(&files, origin_of_row(origin));
}

const char *origins_place(const struct rollup *origin)
{
    return places_shown(place_of(origin));
}

/* A rollup that was regrouped from another has not counted the copies in several files. */
static int64_t kernel_count(const struct rollup *origin)
{
    return MAX(origin->sums.count, origin->instances);
}

static const char *files_of(const struct rollup *origin)
{
    return origin->sources > 1 ? quantity_of(origin->sources, "file")
                               : path_base(origin->first.unit->source);
}

struct table *origins_table(const struct largest_rows *rows, double whole_s)
{
    struct table *table = table_new("_origin name kind _place file line wall_s share code_bytes "
                                    "kernels instances sources where");
    FOR_EACH (each, rows) {
        const struct rollup *row = *each;
        struct place place = table->rows.count < MOST_PLACES ? place_of(row) : (struct place){0};
        bool is_type = row->first.origin == ORIGIN_TYPE,
             is_named = !text_equal(row->label.name, COSTS_UNNAMED);
        table_add(
            table,
            VALUES(as_text(text_format("%s%s", is_type ? "calls with " : "", origins_name(row))),
                   as_text(row->label.name), as_text(origin_kind_name(row->first.origin)),
                   as_text(place.path ? text_format("%s:%d", path_base(place.path), place.line)
                                      : NULL),
                   as_text(place.path), as_count(place.path ? place.line : UNKNOWN),
                   as_real(row->sums.seconds),
                   as_real(whole_s > 0 ? row->sums.seconds / whole_s : UNKNOWN),
                   as_count(row->sums.code_bytes), as_count(is_named ? kernel_count(row) : UNKNOWN),
                   as_count(is_named ? row->instances : UNKNOWN), as_count(row->sources),
                   as_text(files_of(row))));
    }
    return table;
}

static const char *describe(const struct rollup *origin, const struct rollup *all)
{
    const char *place = origins_place(origin);
    bool is_own = origin->first.origin == ORIGIN_OWN;
    return text_format(
        "%s%s%s costs most: about %s, for %s%s%s",
        origin->first.origin == ORIGIN_TYPE ? "the use of " : "", origins_name(origin),
        place ? text_format(" (%s)", place) : "", quantity_seconds(origin->sums.seconds),
        quantity_of(kernel_count(origin), is_own ? "instance" : "library kernel"),
        all->sources > 1 ? text_format(" in %s", files_of(origin)) : "",
        origin->sums.code_bytes ? text_format(", with %s of the %s of machine code",
                                              quantity_bytes((double)origin->sums.code_bytes),
                                              quantity_bytes((double)all->sums.code_bytes))
                                : "");
}

static void admit_unsettled(struct document *document, const struct largest_rows *shown)
{
    FOR_EACH (row, shown)
        if ((*row)->first.origin >= ORIGIN_TYPE) {
            document_say(document,
                         "The kernels' names do not tell which call needs %s; 'nvcc-trace explain "
                         "--recompile %s' does.",
                         (*row)->first.origin == ORIGIN_TYPE
                             ? text_format("those with %s", origins_name(*row))
                             : origins_name(*row),
                         text_shell_word(path_shown((*row)->first.unit->source)));
            return;
        }
}

void origins_report(struct document *document, struct rollup *all, double whole_s, int64_t limit)
{
    struct largest_rows rows = rollup_largest(all, MEASURE_SECONDS, limit),
                        large = templates_down_to(rows, least_share * whole_s);
    document_add_table(document, "origins", origins_table(&rows, whole_s), NULL);
    if (!large.count || large.items[0]->sums.seconds < least_share * whole_s)
        return;
    if (!text_equal(large.items[0]->label.name, COSTS_UNNAMED))
        document_say(document, "Of the kernels, %s.", describe(large.items[0], all));
    document_add_table(document, NULL, origins_table(&large, whole_s),
                       all->sources > 1 ? ORIGINS_COLUMNS ",where=in" : ORIGINS_COLUMNS);
    admit_unsettled(document, &large);
}

/* How many of an origin's kernels each of `files` compiles, and their time in all of those. */
static struct sums compiled_by_all(const struct rollup *origin, const struct hash_map *files)
{
    struct rollup *kernels = rollup_new(GROUPED(BY_KERNEL));
    FOR_EACH (file, origin)
        FOR_EACH (kernel, *file)
            if (hash_map_find(files, (uintptr_t)(*file)->first.unit))
                rollup_add_to(kernels, (*kernel)->label.name,
                              (struct sums){.seconds = (*kernel)->sums.seconds, .count = 1});
    struct sums common = {0};
    FOR_EACH (kernel, kernels)
        if ((size_t)(*kernel)->sums.count == files->count) {
            common.count++;
            common.seconds += (*kernel)->sums.seconds;
        }
    return common;
}

void origins_of_header(struct document *document, const struct scope *scope, const char *header,
                       const struct measurement_list *includers)
{
    struct hash_map files = {0};
    const struct measurement *quickest = NULL;
    FOR_EACH (unit, includers)
        if (measurement_is_cuda(*unit)) {
            hash_map_put(&files, (uintptr_t)*unit, *unit);
            quickest =
                quickest && quickest->usage.wall_s < (*unit)->usage.wall_s ? quickest : *unit;
        }
    if (!quickest)
        return;
    struct rollup *all = costs_of_scope(scope, ORIGINS_IN_FULL);
    struct largest_rows rows = rollup_largest(all, MEASURE_SECONDS, MOST_PLACES), defined = {0};
    size_t named = 0;
    FOR_EACH (row, &rows) {
        if ((*row)->first.origin < ORIGIN_TYPE && text_equal(place_of(*row).path, header))
            *LIST_ADD(&defined) = *row;
        struct sums common = compiled_by_all(*row, &files);
        if (files.count < 2 ||
            common.seconds < SMALL_SHARE * quickest->usage.wall_s * (double)files.count ||
            named++ >= NAMED_ORIGINS)
            continue;
        document_say(document,
                     "Each of the %zu CUDA files that read it compiles the same %s for %s, which "
                     "takes about %s in all.",
                     files.count, quantity_of(common.count, "kernel"), origins_name(*row),
                     quantity_seconds(common.seconds));
    }
    if (defined.count)
        document_say(document, "Kernels are compiled for the code in it:");
    document_add_table(document, "origins", origins_table(&defined, 0),
                       ORIGINS_COLUMNS ",where=in");
    if (named)
        document_next(
            document,
            text_format("explain --recompile %s", text_shell_word(path_shown(quickest->source))),
            "the line that makes each of them compile those");
}
