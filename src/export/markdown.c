/* A job summary or a pull-request comment. */
#include "analyze/findings.h"
#include "analyze/gaps.h"
#include "analyze/times.h"
#include "base/quantity.h"
#include "compare/diff.h"
#include "compare/verdict.h"
#include "export/export.h"
#include "render/render.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* GitHub takes 65,536 characters in a comment, and 1 MiB in a summary. */
enum { MOST_BYTES = 65000, MOST_CHANGES = 10 };

static void write_folded(const char *title, const struct document *document, FILE *out)
{
    (void)fprintf(out, "<details>\n<summary>%s</summary>\n\n", title);
    render_markdown(document, out);
    (void)fputs("</details>\n\n", out);
}

static void write_answer(const struct export_source *source, size_t rows, FILE *out)
{
    struct document answer = {0};

    document_lead(&answer, "%s %s %s; its check has %s", source->project,
                  source->failed ? "FAILED to build after" : "built in",
                  quantity_seconds(source->wall_s), findings_tally(source->findings));
    if (source->comparison) {
        document_say(&answer, "Against %s: %s", source->comparison->before->description,
                     verdict_sentence(source->comparison));
        if (text_among(verdict_word(source->comparison), "regression improvement"))
            document_add_table(&answer, NULL, table_head(verdict_causes(source->comparison), rows),
                               "change_s=change,kind=cause,subject=what");
    }
    document_add_findings(&answer, table_head(source->findings, rows));
    if (source->findings->rows.count > rows)
        document_say(&answer, "%zu more findings do not fit; 'nvcc-trace check' lists them.",
                     source->findings->rows.count - rows);
    times_report(&answer, source->db, source->scope,
                 &(struct ranking){"file", "total", MIN((int64_t)rows, source->limit)});
    document_say(&answer, "Covers %s.", source->scope->description);
    gaps_report(&answer, source->db, source->scope);
    render_markdown(&answer, out);
}

static const char *summary_of(const struct export_source *source, size_t rows)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        abort();
    /* A bot finds its earlier comment by this. */
    (void)fputs("<!-- nvcc-trace -->\n", out);
    write_answer(source, rows, out);
    if (source->comparison) {
        struct document changes = {0};
        diff_report(&changes, source->comparison, (int64_t)MIN(rows, MOST_CHANGES));
        write_folded("All that changed", &changes, out);
    }
    (void)fclose(out);
    const char *copy = text_copy(text);
    free(text);
    return copy;
}

void export_markdown(const struct export_source *source, FILE *out)
{
    size_t rows = MAX((size_t)source->limit, source->findings->rows.count);
    const char *text = summary_of(source, rows);
    while (strlen(text) > MOST_BYTES && rows > 1)
        text = summary_of(source, rows /= 2);
    if (strlen(text) <= MOST_BYTES) {
        (void)fputs(text, out);
        return;
    }
    const char *last_break = memrchr(text, '\n', MOST_BYTES);
    (void)fprintf(out, "%.*s\n\nThe rest does not fit.\n", (int)(last_break - text), text);
}
