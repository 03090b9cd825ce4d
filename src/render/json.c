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

static void write_members(const struct table *table, size_t row, bool with_labels, FILE *out)
{
    for (size_t i = 0, written = 0; row < table->rows.count && i < table->keys.count; i++) {
        const char *key = table->keys.items[i];
        bool is_label = *key == '_';
        if (with_labels || !is_label)
            (void)fprintf(out, "%s%s: %s", written++ ? ", " : "", json_string(key + is_label),
                          json_value(key, table->rows.items[row][i]));
    }
}

void render_json_members(const struct table *table, size_t row, FILE *out)
{
    write_members(table, row, false, out);
}

static void write_object(const struct table *table, size_t row, bool with_labels, FILE *out)
{
    (void)fputc('{', out);
    write_members(table, row, with_labels, out);
    (void)fputc('}', out);
}

static void write_array(const struct table *table, bool with_labels, FILE *out)
{
    (void)fputc('[', out);
    FOR_EACH_ROW (row, table) {
        (void)fputs(row ? ",\n    " : "\n    ", out);
        write_object(table, row, with_labels, out);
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
            write_object(part->table, 0, document->is_for_page, out);
        else
            write_array(part->table, document->is_for_page, out);
    }
    (void)fputs("\n}\n", out);
}
