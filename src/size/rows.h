/* Groups an inventory in one of the ways of `size --by`, and makes the tables of `size`. In each
 * grouping, the rows add up to the files. */
#pragma once

#include "base/document.h"
#include "model/rollup.h"
#include "size/gpus.h"

#define SIZE_GROUPINGS "arch|kind|template|kernel|file|origin"
/* The last two are those of --each. */
enum size_grouping {
    SIZE_BY_ARCH,
    SIZE_BY_KIND,
    SIZE_BY_TEMPLATE,
    SIZE_BY_KERNEL,
    SIZE_BY_FILE,
    SIZE_BY_ORIGIN,
    SIZE_BY_PART,
    SIZE_BY_SYMBOL
};

/* The parts that a row for an architecture has a column for. */
enum share { SHARE_CODE, SHARE_DATA, SHARE_DEBUG, SHARE_REST, SHARE_COUNT };

/* A row has the same key in two versions of a file. The host's row of architectures is "host". */
struct rollup *rows_group(const struct inventory *inventory, enum size_grouping grouping);
/* Of a row for an architecture. */
int64_t rows_share(const struct rollup *row, enum share share);
bool rows_is_for_device(const struct rollup *row);
/* What programs get as a row's `kind`; NULL for a row that stands for what the others leave. */
const char *rows_kind(const struct rollup *row, enum size_grouping grouping);
/* "kernel", "function" or "data" */
const char *rows_role_name(enum symbol_role role);
/* As a JSON array, in the order of their numbers. */
const char *rows_arch_list(const struct strings *archs);

/* Beyond `limit`, which may be UNKNOWN, the rows are summed in one. `key` may be NULL. */
void rows_add_table(struct document *document, const char *key, const struct inventory *inventory,
                    enum size_grouping grouping, int64_t limit);
/* These are for programs alone. */
void rows_add_sizes(struct document *document, const struct inventory *inventory);
void rows_add_entries(struct document *document, const struct inventory *inventory);
void rows_add_gpus(struct document *document, const struct gpu_list *gpus);
void rows_add_notes(struct document *document, const struct inventory *inventory);
/* Adds the column `_name`, with each row's `name` for people. */
void rows_shorten_names(struct table *table, enum size_grouping grouping);
/* The heading of the column that names a row. */
const char *rows_heading(enum size_grouping grouping);
