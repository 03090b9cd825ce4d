/* A job summary or a pull-request comment. */
#include "compare/diff.h"
#include "compare/verdict.h"
#include "export/export.h"
#include "findings/findings.h"
#include "render/render.h"
#include "report/gaps.h"
#include "report/outcome.h"
#include "report/times.h"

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

static void add_verdict(struct document *answer, const struct verdict *verdict, size_t rows)
{
    const char *kernels = kernel_changes_describe(&verdict->kernels);
    document_say(answer, "Against %s: %s", verdict_baseline(verdict), verdict_sentence(verdict));
    if (verdict->kind == VERDICT_REGRESSION || verdict->kind == VERDICT_IMPROVEMENT)
        document_add_table(answer, NULL, table_head(diff_causes(verdict), MIN(rows, MOST_CHANGES)),
                           "change_s=change,kind=cause,subject=what");
    if (kernels)
        document_say(answer, "%s", kernels);
}

static void write_answer(const struct export_source *source, const struct times *times, size_t rows,
                         FILE *out)
{
    struct document answer = {0};
    document_lead(&answer, "%s: %s. Its check has %s", source->project,
                  outcome_headline(source->build), findings_tally(&source->findings));
    failure_report(&answer, &source->failure);
    if (source->verdict)
        add_verdict(&answer, source->verdict, rows);
    else
        document_say(&answer, "There is no baseline yet: %s.", source->why_no_baseline);
    document_add_findings(&answer, table_head(findings_table(&source->findings), rows));
    if (source->findings.count > rows)
        document_say(&answer, "%zu more findings do not fit; 'nvcc-trace check' lists them.",
                     source->findings.count - rows);
    times_report(&answer, times, MEASURE_WALL, MIN((int64_t)rows, source->limit));
    document_say(&answer, "Covers %s.", source->scope->description);
    gaps_report(&answer, source->scope);
    render_markdown(&answer, out);
}

static const char *summary_of(const struct export_source *source, const struct times *times,
                              size_t rows)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        abort();
    /* A bot finds its earlier comment by this. */
    (void)fputs("<!-- nvcc-trace -->\n", out);
    write_answer(source, times, rows, out);
    if (source->verdict) {
        struct document changes = {0};
        diff_report(&changes, source->verdict, (int64_t)MIN(rows, MOST_CHANGES), false);
        write_folded("All that changed", &changes, out);
    }
    (void)fclose(out);
    const char *copy = text_copy(text);
    free(text);
    return copy;
}

void export_markdown(const struct export_source *source, FILE *out)
{
    size_t rows = MAX((size_t)source->limit, source->findings.count);
    struct times times = times_read(source->scope, GROUPED(BY_FILE));
    const char *text = summary_of(source, &times, rows);
    while (strlen(text) > MOST_BYTES && rows > 1)
        text = summary_of(source, &times, rows /= 2);
    if (strlen(text) <= MOST_BYTES) {
        (void)fputs(text, out);
        return;
    }
    const char *last_break = memrchr(text, '\n', MOST_BYTES);
    (void)fprintf(out, "%.*s\n\nThe rest does not fit.\n", (int)(last_break - text), text);
}
