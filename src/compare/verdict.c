#include "compare/verdict.h"

#include "base/quantity.h"

#include <math.h>
#include <sys/param.h>

struct tally {
    long long slower, faster, larger, spilling;
    bool is_busy;
};

static bool spills_more(const struct comparison *comparison, size_t row)
{
    return table_number(comparison->kernels, row, "new_spill_bytes") >
           comparison->thresholds->spill_bytes;
}

static struct tally tally_of(const struct comparison *comparison)
{
    struct tally tally = {0};
    FOR_EACH (pair, &comparison->pairs) {
        tally.slower += pair->direction > 0;
        tally.faster += pair->direction < 0;
        tally.larger += pair->memory_grew;
    }
    FOR_EACH_ROW (row, comparison->kernels)
        tally.spilling += spills_more(comparison, row);
    double before = comparison->total_before.wall_s;
    tally.is_busy =
        comparison->total_after.wall_s - before >
        MAX(comparison->thresholds->least_seconds, comparison->thresholds->time_share * before);
    return tally;
}

const char *verdict_word(const struct comparison *comparison)
{
    struct tally tally = tally_of(comparison);
    if (tally.slower || tally.spilling || tally.larger)
        return "regression";
    return tally.faster ? "improvement" : tally.is_busy ? "busy-machine" : "unchanged";
}

static void add_cause(struct table *causes, struct cause cause)
{
    FOR_EACH_ROW (row, causes) {
        if (!text_equal(table_text(causes, row, "kind"), cause.kind) ||
            !text_equal(table_text(causes, row, "subject"), cause.subject))
            continue;
        *table_cell(causes, row, "change_s") =
            as_change(table_number(causes, row, "change_s") + cause.change_s);
        *table_cell(causes, row, "sources") =
            as_count(table_cell(causes, row, "sources")->integer + 1);
        return;
    }
    table_add(causes, VALUES(as_text(cause.kind), as_text(cause.subject), as_change(cause.change_s),
                             as_count(1), as_text(cause.evidence)));
}

static double waiting_change(const struct comparison *comparison)
{
    const struct usage *a = &comparison->total_before, *b = &comparison->total_after;
    return MAX(b->wall_s - b->cpu_s, 0) - MAX(a->wall_s - a->cpu_s, 0);
}

struct table *verdict_causes(const struct comparison *comparison)
{
    struct table *causes = table_new("kind subject change_s sources evidence");
    double rest = comparison->total_after.wall_s - comparison->total_before.wall_s;
    FOR_EACH (pair, &comparison->pairs) {
        /* Under --threads a second of CPU time takes less than a second. */
        double pace = MIN(pair->after->usage.wall_s / MAX(pair->after->usage.cpu_s, 1e-6), 1);
        FOR_EACH (each, &pair->causes) {
            struct cause cause = *each;
            cause.change_s *= pace;
            rest -= cause.change_s;
            add_cause(causes, cause);
        }
    }
    table_sort(causes, "change_s");
    double waiting = waiting_change(comparison);
    table_add(
        causes,
        VALUES(as_text("machine"),
               as_text(waiting * rest > rest * rest / 2 ? "waiting for a core or the disk"
                                                        : "noise, or its speed"),
               as_change(rest), as_count(UNKNOWN),
               as_text(text_format("%s of waiting, and %s of CPU time that no change explains",
                                   quantity_change(waiting), quantity_change(rest - waiting)))));
    return causes;
}

static const char *main_cause(const struct comparison *comparison, int direction)
{
    struct table *causes = verdict_causes(comparison);
    size_t row = 0;
    while (row + 1 < causes->rows.count && table_number(causes, row, "change_s") * direction <= 0)
        row++;
    return text_format("%s (%s)", table_text(causes, row, "kind"),
                       table_text(causes, row, "subject"));
}

static const char *judgement(const struct comparison *comparison)
{
    struct tally tally = tally_of(comparison);
    double before = comparison->total_before.wall_s, after = comparison->total_after.wall_s;
    const char *times = text_format("%s, from %s (%+.0f%%)", quantity_seconds(after),
                                    quantity_seconds(before), 100 * (after / before - 1));
    const char *cause = table_text(comparison->kernels, 0, "cause");
    const char *spills =
        text_format("%s spill%s more%s", quantity_of(tally.spilling, "kernel"),
                    tally.spilling == 1 ? "s" : "", cause ? text_format(" (%s)", cause) : "");
    if (tally.slower)
        return text_format(
            "Regression: %s got slower; the likely cause is %s. Compiling took %s.%s",
            quantity_of(tally.slower, "file"), main_cause(comparison, 1), times,
            tally.spilling ? text_format(" Also, %s.", spills) : "");
    if (tally.spilling || tally.larger)
        return text_format(
            "Regression: %s. Compiling took %s.",
            tally.spilling ? spills
                           : text_format("more memory for %s", quantity_of(tally.larger, "file")),
            times);
    if (tally.faster)
        return text_format("Improvement: %s got faster; the likely cause is %s. Compiling took %s.",
                           quantity_of(tally.faster, "file"), main_cause(comparison, -1), times);
    if (!tally.is_busy)
        return text_format("No regression: compiling took %s.", times);
    return text_format(
        "No regression, but a %s machine: compiling took %s, and no change in the build accounts "
        "for that.",
        waiting_change(comparison) > (after - before) / 2 ? "busy" : "busy or slower", times);
}

const char *verdict_sentence(const struct comparison *comparison)
{
    long long failed = 0;
    FOR_EACH (shot, &comparison->after->shots)
        failed += text_equal(shot->state, "failed");
    if (!failed)
        return judgement(comparison);
    return text_format("%s failed, and could not be compared. For the rest: %s",
                       quantity_of(failed, "output"), judgement(comparison));
}

static struct finding regression(const char *id, const char *message, const char *cost)
{
    return (struct finding){
        .id = id,
        .severity = SEVERITY_ERROR,
        .message = message,
        .cost = cost,
        .fix =
            "'nvcc-trace diff' gives the details; 'regressions' in the config sets the thresholds"};
}

void verdict_add_findings(struct inquiry *inquiry, const struct comparison *comparison)
{
    FOR_EACH (pair, &comparison->pairs) {
        struct subject subject = {pair->after->source, pair->after->output, NULL};
        const struct usage *a = &pair->before->usage, *b = &pair->after->usage;
        const struct cause *worst = pair->causes.items;
        FOR_EACH (cause, &pair->causes)
            worst = cause->change_s > worst->change_s ? cause : worst;
        if (pair->direction > 0 && worst)
            finding_add(inquiry,
                        regression("time-regression",
                                   "FILES got slower to compile than in the baseline",
                                   "every later build takes longer"),
                        subject,
                        text_format("%s of CPU time, from %s; %s: %s", quantity_seconds(b->cpu_s),
                                    quantity_seconds(a->cpu_s), worst->kind, worst->subject));
        if (pair->memory_grew)
            finding_add(inquiry,
                        regression("memory-regression",
                                   "FILES took more memory than in the baseline",
                                   "fewer files can be compiled at once"),
                        subject,
                        text_format("%s, from %s", quantity_bytes((double)b->peak_rss_bytes),
                                    quantity_bytes((double)a->peak_rss_bytes)));
    }
    const struct table *kernels = comparison->kernels;
    FOR_EACH_ROW (row, kernels) {
        const char *cause = table_text(kernels, row, "cause");
        if (spills_more(comparison, row))
            finding_add(
                inquiry,
                regression("spill-regression", "kernels in FILES spill more than in the baseline",
                           "spilled values go to local memory and back"),
                (struct subject){table_text(kernels, row, "source"), NULL, NULL},
                text_format("%s spills %s more on %s%s%s", table_text(kernels, row, "kernel"),
                            quantity_bytes(table_number(kernels, row, "new_spill_bytes")),
                            table_text(kernels, row, "arch"), cause ? "; " : "",
                            cause ? cause : ""));
    }
}
