#include "compare/run_times.h"

#include "base/quantity.h"

#include <math.h>

/* Two builds were not run in turn, so their rounds do not show what drifted between them. */
static const double least_share_apart = 0.03;

const char *run_time_text(const struct run_time *time)
{
    double ms = samples_range(&time->seconds).middle * 1e3;
    if (!time->passed)
        return "FAILED";
    if (ms < 0)
        return NULL;
    int decimals = ms < 100 ? 2 : 0;
    return text_format("%.*fms", ms < 1 ? 3 : decimals, ms);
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

static void add_clock(struct table *differences, const char *what, int before, int after)
{
    if (before > 0 && after > 0 && fabs((double)after / before - 1) >= least_share_apart)
        table_add(differences, VALUES(as_text(what), as_text(text_format("%d MHz", before)),
                                      as_text(text_format("%d MHz", after))));
}

static void add_conditions(struct table *differences, struct run_conditions before,
                           struct run_conditions after)
{
    if (text_order(before.gpu, after.gpu))
        table_add(differences, VALUES(as_text("GPU"), as_text(before.gpu), as_text(after.gpu)));
    if (text_order(before.driver, after.driver))
        table_add(differences,
                  VALUES(as_text("driver"), as_text(before.driver), as_text(after.driver)));
    add_clock(differences, "GPU clock", before.sm_mhz, after.sm_mhz);
    add_clock(differences, "memory clock", before.memory_mhz, after.memory_mhz);
}

static struct value milliseconds(const struct run_time *time)
{
    return as_real(time && time->passed ? samples_range(&time->seconds).middle * 1e3 : UNKNOWN);
}

/* A program that crashed has one nameless measurement, so a failure needs no counterpart. */
const char *change_word(struct change change)
{
    if (!change.direction)
        return "within noise";
    return change.direction > 0 ? "slower" : "faster";
}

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
    const char *verdict = after->passed ? "failed before" : "failed";
    if (compares)
        verdict = change_word(change);
    table_add(runs->rows, VALUES(as_text(after->workload), as_text(after->name),
                                 milliseconds(before), milliseconds(after), as_real(change.ratio),
                                 as_text(verdict), as_text(before ? run_time_text(before) : NULL),
                                 as_text(run_time_text(after)), as_text(change.text)));
}

struct run_comparison run_times_compare(const struct recorded_build *before,
                                        const struct recorded_build *after,
                                        struct table *differences)
{
    struct run_comparison runs = {
        .rows = table_new("workload name before_ms after_ms ratio verdict before after change")};
    struct run_time_list old = timings_read(before->history->db, before->id),
                         new = timings_read(after->history->db, after->id);
    if (!old.count != !new.count)
        runs.remark = text_format("Run times are not compared: only the build %s was run on a GPU.",
                                  old.count ? "before" : "after");
    if (!old.count || !new.count)
        return runs;
    add_conditions(differences, timings_conditions(before->history->db, before->id),
                   timings_conditions(after->history->db, after->id));
    FOR_EACH (time, &new)
        add_run(&runs, timings_find(&old, time->workload, time->name), time);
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
