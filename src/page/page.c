/* Puts the page together: one file, with its style, its data and its script inside. */
#include "export/export.h"

#include "base/arena.h"
#include "findings/findings.h"
#include "page/answer.js.h"
#include "page/comparison.js.h"
#include "page/costs.js.h"
#include "page/data.js.h"
#include "page/detail.js.h"
#include "page/elements.js.h"
#include "page/files.js.h"
#include "page/flame.js.h"
#include "page/gestures.js.h"
#include "page/layout.js.h"
#include "page/main.js.h"
#include "page/page.css.h"
#include "page/page.html.h"
#include "page/painter.js.h"
#include "page/quantity.js.h"
#include "page/records.h"
#include "page/timeline.js.h"
#include "page/trend.js.h"
#include "render/render.h"
#include "report/outcome.h"
#include "report/rebuilt.h"
#include "report/times.h"

#include <stdlib.h>
#include <string.h>

/* With the style and the script, that is under 5 MB. */
enum { MOST_DATA_BYTES = 4700000, PLAIN_FILES = 20, PLAIN_REASONS = 3 };

/* One script, whose files share their names. main.js starts it. */
static const char *const scripts[] = {
    quantity_js, elements_js, data_js,     answer_js,     layout_js,
    painter_js,  gestures_js, timeline_js, detail_js,     files_js,
    costs_js,    flame_js,    trend_js,    comparison_js, main_js,
};

struct escape {
    const char *text, *replacement;
};

static const struct escape in_markup[] = {{"&", "&amp;"}, {"<", "&lt;"}, {0}};
/* Only these two can end a script element or change where it ends. */
static const struct escape in_json[] = {{"</", "<\\/"}, {"<!", "<\\u0021"}, {0}};

typedef void writer(const struct export_source *source, FILE *out);

static void write_escaped(const char *text, const struct escape *escapes, FILE *out)
{
    while (*text) {
        const struct escape *escape = escapes;
        while (escape->text && (*text != *escape->text || !text_starts(text, escape->text)))
            escape++;
        (void)(escape->text ? fputs(escape->replacement, out) : fputc_unlocked(*text, out));
        text += escape->text ? strlen(escape->text) : 1;
    }
}

static void write_style(const struct export_source *source, FILE *out)
{
    (void)source;
    (void)fputs(page_css, out);
}

static void write_script(const struct export_source *source, FILE *out)
{
    (void)source;
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        (void)fputs(scripts[i], out);
}

static void write_title(const struct export_source *source, FILE *out)
{
    (void)fprintf(out, "nvcc-trace: %s", source->scope->description);
}

/* For where scripts are off, as they are in the artifact viewer of Jenkins. */
static void write_plain(const struct export_source *source, FILE *out)
{
    struct document document = {0};
    struct times times = times_read(source->scope, GROUPED(BY_FILE));
    document_lead(&document, "%s. Its check has %s.", outcome_headline(source->build),
                  findings_tally(&source->findings));
    failure_report(&document, &source->failure);
    if (source->verdict)
        document_lead(&document, "Against %s: %s", verdict_baseline(source->verdict),
                      verdict_sentence(source->verdict));
    else
        document_say(&document, "There is no baseline yet: %s.", source->why_no_baseline);
    struct largest_rows reasons = rebuilt_reasons(source->scope, PLAIN_REASONS);
    FOR_EACH (reason, &reasons)
        document_say(&document, "%s.", rebuilt_sentence(*reason));
    document_add_findings(&document, findings_table(&source->findings));
    times_report(&document, &times, MEASURE_WALL, PLAIN_FILES);
    render_text(&document, out);
}

static void write_data(const struct export_source *source, FILE *out)
{
    page_write_data(source, MOST_DATA_BYTES / (source->others.count ? 2 : 1), out);
}

/* These share the other half of the room. */
static void write_other_series(const struct export_source *source, FILE *out)
{
    FOR_EACH (other, &source->others) {
        if (other != source->others.items)
            (void)fputc(',', out);
        page_write_data(other, MOST_DATA_BYTES / 2 / source->others.count, out);
    }
}

/* In the order of page.html. */
static const struct slot {
    const char *mark;
    writer *write;
    const struct escape *escapes; /* NULL for our own text */
} slots[] = {
    {"{{title}}", write_title, in_markup},       {"{{style}}", write_style, NULL},
    {"{{plain}}", write_plain, in_markup},       {"{{data}}", write_data, in_json},
    {"{{others}}", write_other_series, in_json}, {"{{script}}", write_script, NULL},
};

static void fill(const struct slot *slot, const struct export_source *source, FILE *out)
{
    if (!slot->escapes) {
        slot->write(source, out);
        return;
    }
    char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    if (memory)
        slot->write(source, memory);
    if (memory && fclose(memory) == 0 && text)
        write_escaped(text, slot->escapes, out);
    else
        db_fail(source->build->history->db, SQLITE_NOMEM,
                "there is not enough memory for the page");
    free(text);
}

void export_html(const struct export_source *source, FILE *out)
{
    const char *rest = page_html;
    for (const struct slot *slot = slots; slot < slots + COUNT_OF(slots); slot++) {
        const char *mark = strstr(rest, slot->mark);
        (void)fwrite(rest, 1, (size_t)(mark - rest), out);
        struct arena_mark memory = arena_mark();
        fill(slot, source, out);
        arena_release(memory);
        rest = mark + strlen(slot->mark);
    }
    (void)fputs(rest, out);
}
