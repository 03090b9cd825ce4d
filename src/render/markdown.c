#include "base/utf8.h"
#include "render/cells.h"
#include "render/render.h"

#include <ctype.h>
#include <string.h>

static const char *escaped(const char *text)
{
    struct buffer safe = {0};
    text = utf8_printable(text);
    for (const char *c = text; *c; c++) {
        bool inside_word =
            c > text && isalnum((unsigned char)c[-1]) && isalnum((unsigned char)c[1]);
        if (*c == '&')
            buffer_add(&safe, "&amp;");
        else if (*c == '<' || *c == '>')
            buffer_add(&safe, *c == '<' ? "&lt;" : "&gt;");
        else if (strchr("\\`*[]|~#$@", *c) || (*c == '_' && !inside_word))
            buffer_format(&safe, "\\%c", *c);
        else
            buffer_add_char(&safe, *c);
    }
    return buffer_text(&safe);
}

static void write_table(const struct part *part, FILE *out)
{
    struct shown_columns columns = cells_for_people(part);
    FOR_EACH (column, &columns)
        (void)fprintf(out, "| %s ", escaped(column->heading));
    (void)fputs("|\n", out);
    FOR_EACH (column, &columns)
        (void)fputs(column->is_number ? "|--:" : "|---", out);
    (void)fputs("|\n", out);
    FOR_EACH_ROW (row, part->table) {
        FOR_EACH (column, &columns)
            (void)fprintf(out, "| %s ", escaped(column->cells.items[row]));
        (void)fputs("|\n", out);
    }
    (void)fputc('\n', out);
}

static void write_finding(const struct table *findings, size_t row, FILE *out)
{
    (void)fprintf(out, "**%s `%s`:** %s\n\n", table_text(findings, row, "severity"),
                  table_text(findings, row, "id"), escaped(table_text(findings, row, "message")));
    struct strings evidence = strings_split(table_text(findings, row, "evidence"), "\n");
    FOR_EACH (line, &evidence)
        (void)fprintf(out, "- %s\n", escaped(*line));
    (void)fprintf(out, "- **Cost:** %s\n- **Fix:** %s\n\n",
                  escaped(table_text(findings, row, "cost")),
                  escaped(table_text(findings, row, "fix")));
}

static void write_items(const struct table *items, FILE *out)
{
    FOR_EACH (cells, &items->rows) {
        (void)fprintf(out, "**%s**\n\n", escaped((*cells)[0].text));
        for (size_t i = 1; i < items->keys.count; i++)
            if ((*cells)[i].text)
                (void)fprintf(out, "- **%s:** %s\n", items->keys.items[i],
                              escaped((*cells)[i].text));
        (void)fputc('\n', out);
    }
}

void render_markdown(const struct document *document, FILE *out)
{
    FOR_EACH (part, document) {
        if (part->text)
            (void)fprintf(out, part->kind == PART_LEAD ? "**%s**\n\n" : "%s\n\n",
                          escaped(part->text));
        else if (part->kind == PART_ITEMS)
            write_items(part->table, out);
        else if (part->shown && part->table->rows.count)
            write_table(part, out);
        for (size_t row = 0; part->kind == PART_FINDINGS && row < part->table->rows.count; row++)
            write_finding(part->table, row, out);
    }
}
