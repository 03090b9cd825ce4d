#include "base/utf8.h"
#include "render/cells.h"
#include "render/render.h"

#include <string.h>
#include <unistd.h>

static const char *csv_text(const char *text, bool for_terminal)
{
    /* A program needs the name as it is, but a terminal would obey the escapes in it. */
    text = for_terminal ? utf8_printable(text) : utf8_valid(text);
    /* A spreadsheet would run these as formulas, even after blanks. */
    char first = text[strspn(text, " \n")];
    if (first && strchr("=+-@\t\r", first))
        text = text_format("'%s", text);
    return strpbrk(text, ",\"\r\n") ? text_format("\"%s\"", text_replace(text, "\"", "\"\""))
                                    : text;
}

static const char *csv_value(struct value value, bool for_terminal)
{
    const char *number = cells_exact_number(value);
    return number ? number : csv_text(text_or(value.text, ""), for_terminal);
}

void render_csv_rows(const struct table *table, FILE *out)
{
    bool for_terminal = isatty(fileno(out));
    FOR_EACH_ROW (row, table) {
        for (size_t i = 0, written = 0; i < table->keys.count; i++)
            if (*table->keys.items[i] != '_')
                (void)fprintf(out, "%s%s", written++ ? "," : "",
                              csv_value(table->rows.items[row][i], for_terminal));
        (void)fputc('\n', out);
    }
}

void render_csv(const struct document *document, FILE *out)
{
    const struct table *table = document->main_table;
    if (!table)
        return;
    struct strings keys = {0};
    FOR_EACH (key, &table->keys)
        if (**key != '_')
            strings_add(&keys, *key);
    (void)fprintf(out, "%s\n", strings_join(&keys, ","));
    render_csv_rows(table, out);
}
