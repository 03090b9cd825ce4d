#include "base/json.h"

#include "render/cells.h"
#include "render/render.h"

static const char *json_value(const char *key, struct value value)
{
    if (value.text && table_unit(key) == UNIT_LIST) {
        struct strings items = json_strings(value.text);
        return json_array(&items);
    }
    const char *number = cells_exact_number(value);
    return number ? number : json_string(value.text);
}

void render_json_members(const struct table *table, size_t row, FILE *out)
{
    for (size_t i = 0; row < table->rows.count && i < table->keys.count; i++)
        (void)fprintf(out, "%s%s: %s", i ? ", " : "", json_string(table->keys.items[i]),
                      json_value(table->keys.items[i], table->rows.items[row][i]));
}

static void write_object(const struct table *table, size_t row, FILE *out)
{
    (void)fputc('{', out);
    render_json_members(table, row, out);
    (void)fputc('}', out);
}

static void write_array(const struct table *table, FILE *out)
{
    (void)fputc('[', out);
    FOR_EACH_ROW (row, table) {
        (void)fputs(row ? ",\n    " : "\n    ", out);
        write_object(table, row, out);
    }
    (void)fputs(table->rows.count ? "\n  ]" : "]", out);
}

void render_json(const struct document *document, FILE *out)
{
    const char *separator = "\n";
    (void)fputc('{', out);
    FOR_EACH (part, document) {
        if (!part->key)
            continue;
        (void)fprintf(out, "%s  %s: ", separator, json_string(part->key));
        separator = ",\n";
        if (part->kind == PART_OBJECT)
            write_object(part->table, 0, out);
        else
            write_array(part->table, out);
    }
    (void)fputs("\n}\n", out);
}
