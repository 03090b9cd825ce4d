/* Rows of values under named columns. A column's key gives its unit, so that any format can
 * show any table. A key that starts with "_" is of a label for people, which programs do not get.
 */
#pragma once

#include "base/list.h"
#include "base/value.h"

enum unit_of_measure {
    UNIT_NONE,
    UNIT_SECONDS, /* *_s */
    UNIT_CHANGE,  /* *change_s, with its sign */
    UNIT_BYTES,   /* *_bytes */
    UNIT_GROWTH,  /* *change_bytes, with its sign */
    UNIT_TIME,    /* *_at, in Unix seconds */
    UNIT_SHARE,   /* share, *_share and occupancy, from 0 to 1 */
    UNIT_PATH,    /* file, source, output, dir, cwd, path, header */
    UNIT_LIST,    /* archs, argv, files, output_files: the text is a JSON array */
};

struct table {
    struct strings keys;
    struct {
        LIST_OF(struct value *);
    } rows;
};

/* An empty table with the space-separated `keys`. */
struct table *table_new(const char *keys);
/* Missing values at the end are NULL. */
void table_add(struct table *table, struct values row);
/* The row whose first cell is `name`, which is added if need be. */
size_t table_row_named(struct table *table, const char *name);
/* Sets cells of the last row by their names, as in named("wall_s", as_real(1)). A name that is new
 * adds a column. */
void table_set(struct table *table, struct values cells);
/* A table of one row, from named cells. */
struct table *table_of(struct values cells);
/* Appends columns of NULLs, for space-separated keys. */
void table_add_columns(struct table *table, const char *keys);
/* Aborts if there is no such column. A row past the end has only NULLs. */
struct value *table_cell(const struct table *table, size_t row, const char *key);
const char *table_text(const struct table *table, size_t row, const char *key);
/* 0 for NULL. */
double table_number(const struct table *table, size_t row, const char *key);
/* Adds to a cell, which counts as 0 if it is NULL. */
void table_add_to(struct table *table, size_t row, const char *key, double amount);
/* Largest first, by the absolute value in a column. Equal rows keep their order. */
void table_sort(struct table *table, const char *key);
/* The first `count` rows, which stay shared. */
struct table *table_head(const struct table *table, size_t count);
/* Of a sorted table, the rows that have at least `least` in a column, and always the first. */
struct table *table_down_to(const struct table *table, const char *key, double least);
/* The first row, in those of the space-separated `keys` where it is not NULL. */
struct table *table_known_cells(const struct table *table, const char *keys);
enum unit_of_measure table_unit(const char *key);

#define FOR_EACH_ROW(row, table) for (size_t row = 0; (row) < (table)->rows.count; (row)++)
