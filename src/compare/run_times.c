#include "compare/run_times.h"

#include "base/quantity.h"
#include "compare/comparison.h"
#include "compare/run_times.sql.h"

#include <math.h>

/* Two builds were not run in turn, so their rounds do not show what drifted between them. */
static const double least_share_apart = 0.03;

struct run_time_list run_times_read(struct db *db, const char *build_id)
{
    struct run_time_list times = {0};
    struct table *rows = db_query(db, sql_run_times, VALUES(as_text(build_id)));
    struct run_time *time = NULL;
    FOR_EACH_ROW (row, rows) {
        const char *workload = table_text(rows, row, "workload"),
                   *name = table_text(rows, row, "name");
        if (!time || !text_equal(time->workload, workload) || !text_equal(time->name, name)) {
            time = LIST_ADD(&times);
            *time = (struct run_time){.workload = workload, .name = name, .passed = true};
        }
        time->rate_unit = table_text(rows, row, "rate_unit");
        time->passed &= table_number(rows, row, "passed") > 0;
        if (table_number(rows, row, "time_s") > 0) {
            *LIST_ADD(&time->seconds) = table_number(rows, row, "time_s");
            *LIST_ADD(&time->rates) = table_number(rows, row, "rate");
        }
    }
    return times;
}

const struct run_time *run_times_find(const struct run_time_list *times, const char *workload,
                                      const char *name)
{
    FOR_EACH (time, times)
        if (text_equal(time->workload, workload) && text_equal(time->name, name))
            return time;
    return NULL;
}

const char *run_time_text(const struct run_time *time)
{
    double ms = samples_range(&time->seconds).middle * 1e3;
    if (!time->passed)
        return "FAILED";
    return ms < 0 ? NULL : text_format("%.*fms", ms < 1 ? 3 : ms < 100 ? 2 : 0, ms);
}

struct table *run_times_conditions(struct db *db, const char *build_id)
{
    return db_query(db, sql_run_conditions, VALUES(as_text(build_id)));
}

struct change change_between(const struct samples *before, const struct samples *after,
                             double least_share)
{
    if (!before->count || !after->count)
        return (struct change){.ratio = UNKNOWN};
    struct interval ratio = samples_ratio(before, after);
    bool is_sure = (ratio.low > 1 || ratio.high < 1) && fabs(ratio.middle - 1) >= least_share;
    const char *amount = ratio.middle >= 3
                             ? text_format("x%.1f", ratio.middle)
                             : text_format("%+ld%%", lround(100 * (ratio.middle - 1)));
    return (struct change){.ratio = ratio.middle,
                           .direction = is_sure * (ratio.middle > 1 ? 1 : -1),
                           .text = text_format("%s%s", is_sure ? "" : "~", amount)};
}

static void add_conditions(struct table *differences, const struct table *before,
                           const struct table *after)
{
    static const char *const texts[][2] = {{"gpu", "GPU"}, {"driver", "driver"}};
    static const char *const clocks[][2] = {{"sm_mhz", "GPU clock"},
                                            {"memory_mhz", "memory clock"}};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const char *a = table_text(before, 0, texts[i][0]), *b = table_text(after, 0, texts[i][0]);
        if (texts_differ(a, b))
            table_add(differences, VALUES(as_text(texts[i][1]), as_text(a), as_text(b)));
    }
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        double a = table_number(before, 0, clocks[i][0]), b = table_number(after, 0, clocks[i][0]);
        if (a > 0 && b > 0 && fabs(b / a - 1) >= least_share_apart)
            table_add(differences,
                      VALUES(as_text(clocks[i][1]), as_text(text_format("%.0f MHz", a)),
                             as_text(text_format("%.0f MHz", b))));
    }
}

static struct value milliseconds(const struct run_time *time)
{
    return as_real(time && time->passed ? samples_range(&time->seconds).middle * 1e3 : UNKNOWN);
}

/* A program that crashed has one nameless measurement, so a failure needs no counterpart. */
static void add_run(struct run_comparison *runs, const struct run_time *before,
                    const struct run_time *after)
{
    bool compares = before && before->passed && after->passed;
    if (!before && after->passed)
        return;
    struct change change =
        compares ? change_between(&before->seconds, &after->seconds, least_share_apart)
                 : (struct change){.ratio = UNKNOWN};
    runs->failed += !after->passed;
    runs->slower += change.direction > 0;
    runs->faster += change.direction < 0;
    const char *verdict = !after->passed         ? "failed"
                          : !compares            ? "failed before"
                          : change.direction > 0 ? "slower"
                          : change.direction     ? "faster"
                                                 : "within noise";
    table_add(runs->rows, VALUES(as_text(after->workload), as_text(after->name),
                                 milliseconds(before), milliseconds(after), as_real(change.ratio),
                                 as_text(verdict), as_text(before ? run_time_text(before) : NULL),
                                 as_text(run_time_text(after)), as_text(change.text)));
}

struct run_comparison run_times_compare(const struct snapshot *before, const struct snapshot *after,
                                        struct table *differences)
{
    struct run_comparison runs = {
        .rows = table_new("workload name before_ms after_ms ratio verdict before after change")};
    struct run_time_list old = run_times_read(before->db, before->id),
                         new = run_times_read(after->db, after->id);
    if (!old.count != !new.count)
        runs.remark = text_format("Run times are not compared: only the build %s was run on a GPU.",
                                  old.count ? "before" : "after");
    if (!old.count || !new.count)
        return runs;
    add_conditions(differences, run_times_conditions(before->db, before->id),
                   run_times_conditions(after->db, after->id));
    FOR_EACH (time, &new)
        add_run(&runs, run_times_find(&old, time->workload, time->name), time);
    runs.sentence = text_format("of %s, %lld failed, %lld got slower and %lld faster.",
                                quantity_of((long long)runs.rows->rows.count, "measurement"),
                                runs.failed, runs.slower, runs.faster);
    return runs;
}

void run_times_report(struct document *document, const struct run_comparison *runs)
{
    if (runs->remark)
        document_say(document, "%s", runs->remark);
    if (runs->sentence)
        document_add_table(document, "runs", runs->rows,
                           "workload=kernel,name=,before,after,change,verdict");
}
