#include "base/table.h"

#include "base/arena.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct table *table_new(const char *keys)
{
    struct table *table = arena_alloc(sizeof *table);
    table->keys = strings_split(keys, " ");
    return table;
}

static struct value *new_row(size_t columns, struct values values)
{
    struct value *row = arena_alloc(columns * sizeof *row);
    for (size_t i = 0; i < values.count && i < columns; i++)
        row[i] = values.items[i];
    return row;
}

void table_add(struct table *table, struct values row)
{
    *LIST_ADD(&table->rows) = new_row(table->keys.count, row);
}

size_t table_row_named(struct table *table, const char *name)
{
    FOR_EACH_ROW (row, table)
        if (text_equal(table->rows.items[row][0].text, name))
            return row;
    table_add(table, VALUES(as_text(name)));
    return table->rows.count - 1;
}

void table_add_columns(struct table *table, const char *keys)
{
    size_t before = table->keys.count;
    strings_add_all(&table->keys, strings_split(keys, " ").items);
    FOR_EACH (row, &table->rows)
        *row = new_row(table->keys.count, (struct values){*row, before});
}

void table_set(struct table *table, struct values cells)
{
    for (const struct value *cell = cells.items; cell < cells.items + cells.count; cell++) {
        if (!strings_contain(&table->keys, cell->name))
            table_add_columns(table, cell->name);
        *table_cell(table, table->rows.count - 1, cell->name) = *cell;
    }
}

struct table *table_of(struct values cells)
{
    struct table *table = table_new("");
    for (size_t i = 0; i < cells.count; i++)
        strings_add(&table->keys, cells.items[i].name);
    table_add(table, cells);
    return table;
}

struct value *table_cell(const struct table *table, size_t row, const char *key)
{
    if (row >= table->rows.count)
        return arena_alloc(sizeof(struct value));
    for (size_t i = 0; i < table->keys.count; i++)
        if (strcmp(table->keys.items[i], key) == 0)
            return &table->rows.items[row][i];
    abort();
}

const char *table_text(const struct table *table, size_t row, const char *key)
{
    return table_cell(table, row, key)->text;
}

double table_number(const struct table *table, size_t row, const char *key)
{
    return table_cell(table, row, key)->real;
}

struct sorted_row {
    double size;
    size_t position;
    struct value *cells;
};

static int larger_first(const void *left, const void *right)
{
    const struct sorted_row *a = left, *b = right;
    if (a->size != b->size)
        return a->size < b->size ? 1 : -1;
    return a->position > b->position ? 1 : -1;
}

void table_sort(struct table *table, const char *key)
{
    struct sorted_row *rows = arena_alloc(table->rows.count * sizeof *rows);
    FOR_EACH_ROW (row, table)
        rows[row] =
            (struct sorted_row){fabs(table_number(table, row, key)), row, table->rows.items[row]};
    qsort(rows, table->rows.count, sizeof *rows, larger_first);
    FOR_EACH_ROW (row, table)
        table->rows.items[row] = rows[row].cells;
}

struct table *table_head(const struct table *table, size_t count)
{
    struct table *head = arena_alloc(sizeof *head);
    *head = *table;
    if (count < head->rows.count)
        head->rows.count = count;
    return head;
}

struct table *table_known_cells(const struct table *table, const char *keys)
{
    struct strings wanted = strings_split(keys, " ");
    struct table *known = table_new("");
    struct value *cells = *LIST_ADD(&known->rows) = new_row(wanted.count, NO_VALUES);
    FOR_EACH (key, &wanted)
        if (table_cell(table, 0, *key)->type) {
            cells[known->keys.count] = *table_cell(table, 0, *key);
            strings_add(&known->keys, *key);
        }
    return known;
}

enum unit_of_measure table_unit(const char *key)
{
    if (text_ends(key, "change_s"))
        return UNIT_CHANGE;
    if (text_ends(key, "_s"))
        return UNIT_SECONDS;
    if (text_ends(key, "change_bytes"))
        return UNIT_GROWTH;
    if (text_ends(key, "_bytes"))
        return UNIT_BYTES;
    if (text_ends(key, "_at"))
        return UNIT_TIME;
    if (text_ends(key, "share") || text_equal(key, "occupancy"))
        return UNIT_SHARE;
    if (text_among(key + (*key == '_'), "file source output dir cwd path header"))
        return UNIT_PATH;
    return text_among(key, "archs argv files output_files") ? UNIT_LIST : UNIT_NONE;
}

void table_add_to(struct table *table, size_t row, const char *key, double amount)
{
    double sum = table_number(table, row, key) + amount;
    *table_cell(table, row, key) =
        table_unit(key) == UNIT_SECONDS ? as_real(sum) : as_count((int64_t)sum);
}

struct table *table_down_to(const struct table *table, const char *key, double least)
{
    size_t count = 1;
    while (count < table->rows.count && table_number(table, count, key) >= least)
        count++;
    return table_head(table, count);
}
