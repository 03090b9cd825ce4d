#include "render/cells.h"

#include "base/json.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/utf8.h"

#include <math.h>
#include <string.h>

const char *cells_exact_number(struct value value)
{
    if (value.type == VALUE_INTEGER)
        return text_format("%lld", (long long)value.integer);
    if (value.type != VALUE_REAL || !isfinite(value.real))
        return NULL;
    char *text = text_format("%.6f", value.real);
    for (char *last = text + strlen(text) - 1; *last == '0' && last[-1] != '.'; last--)
        *last = '\0';
    return text;
}

static const char *for_people(struct value value, enum unit_of_measure unit)
{
    if (value.type == VALUE_NULL)
        return "";
    if (value.text && unit == UNIT_LIST) {
        struct strings items = json_strings(value.text);
        return strings_join(&items, " ");
    }
    if (value.text)
        return unit == UNIT_PATH ? path_shown(value.text) : value.text;
    if (unit == UNIT_SECONDS)
        return quantity_seconds(value.real);
    if (unit == UNIT_CHANGE)
        return quantity_change(value.real);
    if (unit == UNIT_BYTES)
        return quantity_bytes(value.real);
    if (unit == UNIT_GROWTH)
        return quantity_bytes_change(value.real);
    if (unit == UNIT_TIME)
        return quantity_date(value.real);
    if (unit == UNIT_SHARE)
        return quantity_percent(value.real);
    return value.type == VALUE_REAL ? text_format("%.1f", value.real) : cells_exact_number(value);
}

/* Paths that all start with one long folder have it in their heading instead. */
static void share_folder(struct shown_column *column)
{
    enum { LEAST_ROWS = 3, SHORTEST_FOLDER = 12 };
    struct strings *cells = &column->cells;
    size_t length = cells->count >= LEAST_ROWS && *cells->items[0] ? strlen(cells->items[0]) : 0;
    /* A row like "(3 more)" is no path. */
    FOR_EACH (cell, cells)
        while (length && **cell != '(' &&
               (cells->items[0][length - 1] != '/' || strncmp(*cell, cells->items[0], length) != 0))
            length--;
    if (length < SHORTEST_FOLDER || cells->items[0][length - 1] != '/')
        return;
    column->heading = text_format("%s, under %.*s", column->heading, (int)length, cells->items[0]);
    FOR_EACH (cell, cells)
        *cell += **cell == '(' ? 0 : length;
}

struct shown_columns cells_for_people(const struct part *part)
{
    struct shown_columns columns = {0};
    struct strings entries = strings_split(part->shown, ",");
    FOR_EACH (entry, &entries) {
        const char *key = text_copy_n(*entry, strcspn(*entry, "="));
        enum unit_of_measure unit = table_unit(key);
        struct shown_column column = {.heading = strchr(*entry, '=') ? strchr(*entry, '=') + 1
                                                                     : key + (*key == '_'),
                                      .is_path = unit == UNIT_PATH};
        bool is_empty = true;
        FOR_EACH_ROW (row, part->table) {
            struct value value = *table_cell(part->table, row, key);
            strings_add(&column.cells, utf8_printable(for_people(value, unit)));
            column.is_number |= cells_exact_number(value) && unit != UNIT_TIME;
            is_empty = is_empty && !*column.cells.items[row];
        }
        if (column.is_path)
            share_folder(&column);
        if (!is_empty)
            *LIST_ADD(&columns) = column;
    }
    return columns;
}
