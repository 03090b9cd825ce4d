#include "analyze/file.h"

#include "analyze/file.sql.h"
#include "analyze/labels.h"
#include "base/path.h"
#include "base/quantity.h"

#include <math.h>
#include <signal.h>
#include <sys/param.h>

enum { TIMELINE_WIDTH = 24, NAMED_OUTPUTS = 4 };

struct strings file_candidates(struct db *db)
{
    struct strings names = {0};
    struct table *targets = db_query(db, sql_targets, NO_VALUES);
    bool one_output = true;
    FOR_EACH_ROW (row, targets) {
        const char *source = table_text(targets, row, "source"),
                   *output = table_text(targets, row, "output");
        one_output = one_output && text_equal(output, table_text(targets, 0, "output"));
        strings_add_once(&names, path_shown(source ? source : output ? output : ""));
    }
    names.count = one_output ? MIN(names.count, 1) : names.count;
    return names;
}

static const char *bar(double start, double length, double whole)
{
    int from = (int)MIN(floor(start / whole * TIMELINE_WIDTH + 0.5), TIMELINE_WIDTH - 1);
    int to = (int)floor((start + length) / whole * TIMELINE_WIDTH + 0.5);
    struct buffer text = {0};
    for (int i = 0; i < MAX(to, from + 1); i++)
        buffer_add(&text, i < from ? " " : to > from ? "#" : "|");
    return buffer_text(&text);
}

static struct table *timeline_of(const struct table *steps)
{
    struct table *table =
        table_new("step arch wall_s cpu_s peak_rss_bytes output_bytes timeline status");
    double whole = 1e-6;
    FOR_EACH_ROW (row, steps)
        whole =
            MAX(whole, table_number(steps, row, "start_s") + table_number(steps, row, "wall_s"));
    FOR_EACH_ROW (row, steps) {
        const char *phase = table_text(steps, row, "phase");
        int status = (int)table_cell(steps, row, "exit_status")->integer;
        table_add(table,
                  VALUES(as_text(text_equal(phase, "other")
                                     ? text_format("other (%s)", table_text(steps, row, "program"))
                                     : phase),
                         *table_cell(steps, row, "arch"), *table_cell(steps, row, "wall_s"),
                         *table_cell(steps, row, "cpu_s"),
                         *table_cell(steps, row, "peak_rss_bytes"),
                         *table_cell(steps, row, "output_bytes"),
                         as_text(bar(table_number(steps, row, "start_s"),
                                     table_number(steps, row, "wall_s"), whole)),
                         as_text(!status ? NULL
                                 : status > 128 && status <= 128 + SIGRTMAX
                                     ? text_format("signal %d", status - 128)
                                     : text_format("exit %d", status))));
    }
    return table;
}

static void describe_call(struct document *document, const struct table *call,
                          const struct table *targets)
{
    const char *source = table_text(call, 0, "source"), *output = table_text(call, 0, "output");
    const char *name = text_format("%s%s%s", source ? path_shown(source) : "link",
                                   output ? " -> " : "", output ? path_shown(output) : "");
    int status = (int)table_cell(call, 0, "exit_status")->integer;
    if (table_cell(targets, 0, "unmeasured")->integer)
        document_lead(document, "%s: came from a cache, and no real compile of it is recorded",
                      name);
    else if (!table_cell(call, 0, "wall_s")->type)
        document_lead(document, "%s: its share of the call was not seen", name);
    else
        document_lead(document, "%s: %s%s, %s of CPU, %s at most%s", name,
                      status ? text_format("FAILED with status %d after ", status) : "",
                      quantity_seconds(table_number(call, 0, "wall_s")),
                      quantity_seconds(table_number(call, 0, "cpu_s")),
                      quantity_bytes(table_number(call, 0, "peak_rss_bytes")),
                      text_equal(table_text(targets, 0, "state"), "cached") ? "; cached since"
                                                                            : "");
    const char *toolkit = table_text(call, 0, "toolkit_version"),
               *host = table_text(call, 0, "host_compiler");
    document_say(document, "%s, build %s, %s%s%s",
                 quantity_date(table_number(call, 0, "started_at")),
                 table_text(call, 0, "build_id"), table_text(call, 0, "compiler"),
                 toolkit ? text_format(" %s", toolkit) : "", host ? text_format(", %s", host) : "");
}

static void describe_flags(struct document *document, struct db *db, const struct table *call,
                           struct value id)
{
    if (*label_of_flags(call, 0))
        document_say(document, "In effect: %s", label_of_flags(call, 0));
    struct table *origins = db_query(db, sql_flags_by_origin, VALUES(id));
    FOR_EACH_ROW (row, origins)
        document_say(document, "From %s%s: %s",
                     text_equal(table_text(origins, row, "origin"), "command line") ? "the " : "",
                     table_text(origins, row, "origin"), table_text(origins, row, "flags"));
    document_add_table(document, "flags", db_query(db, sql_flags, VALUES(id)), NULL);
}

static void name_other_outputs(struct document *document, const struct table *targets)
{
    struct strings others = {0};
    FOR_EACH_ROW (row, targets) {
        const char *output = table_text(targets, row, "output");
        if (output && !text_equal(output, table_text(targets, 0, "output")))
            strings_add_once(&others, path_shown(output));
    }
    if (others.count)
        document_say(document, "Also built into %s; 'nvcc-trace show OUTPUT' shows one of those.",
                     strings_sample(&others, NAMED_OUTPUTS));
}

void file_report(struct document *document, struct db *db, int64_t history)
{
    struct table *targets = db_query(db, sql_targets, NO_VALUES);
    struct value id = *table_cell(targets, 0, "call_id"), unit = *table_cell(targets, 0, "n");
    struct table *call = db_query(db, sql_call, VALUES(id, unit)),
                 *steps = db_query(db, sql_steps, VALUES(id, unit));
    describe_call(document, call, targets);
    document_add_object(document, "call", call);
    document_add_table(document, "steps", steps, NULL);
    document_add_table(
        document, NULL, timeline_of(steps),
        "step,arch,wall_s=wall,cpu_s=cpu,peak_rss_bytes=memory,output_bytes=wrote,timeline,status");
    describe_flags(document, db, call, id);

    struct table *past =
        db_query(db, sql_history, VALUES(*table_cell(targets, 0, "target_id"), as_limit(history)));
    FOR_EACH_ROW (row, past)
        *table_cell(past, row, "flags") = as_text(label_of_flags(past, row));
    document_add_table(document, "history", past,
                       "started_at=history,build_id=build,outcome,wall_s=wall,peak_rss_bytes="
                       "memory,toolkit_version=CUDA,flags");
    name_other_outputs(document, targets);
}
