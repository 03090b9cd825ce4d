#include "analyze/trend.h"

#include "analyze/trend.sql.h"
#include "base/json.h"
#include "base/quantity.h"
#include "base/statistics.h"

#include <math.h>
#include <sys/param.h>

enum {
    NEIGHBOURS = 3,
    ENOUGH_FOR_NOISE = 6,
    NOISE_FACTOR = 3,
    BAR_WIDTH = 16,
    MOST_STEPS = 3,
    MOST_CHANGES = 4
};

static const double least_share = 0.10, least_share_unproven = 0.20, least_s = 0.1;

static double total_at(const struct table *trend, size_t row)
{
    return table_number(trend, row, "total_s");
}

/* The median of some rows. Of two it is the one nearer to `other`, so that one spike is no level.
 */
static double level(const struct table *trend, size_t from, size_t to, double other)
{
    struct samples samples = {0};
    for (size_t row = from; row < to; row++)
        *LIST_ADD(&samples) = total_at(trend, row);
    struct interval range = samples_range(&samples);
    if (samples.count != 2)
        return range.middle;
    return fabs(range.low - other) < fabs(range.high - other) ? range.low : range.high;
}

/* The least step that counts, as a share: several times the usual move between builds with
 * the same tools and flags. */
static double least_step(const struct table *trend)
{
    struct samples moves = {0};
    for (size_t row = 1; row < trend->rows.count; row++)
        if (total_at(trend, row - 1) > 0 && !table_text(trend, row, "changes"))
            *LIST_ADD(&moves) = fabs(total_at(trend, row) / total_at(trend, row - 1) - 1);
    return moves.count < ENOUGH_FOR_NOISE
               ? least_share_unproven
               : MAX(least_share, NOISE_FACTOR * samples_range(&moves).middle);
}

static void mark_steps(struct table *trend)
{
    double share = least_step(trend);
    for (size_t row = 1, start = 0; row < trend->rows.count; row++) {
        double before =
            level(trend, MAX(start, row - MIN(row, NEIGHBOURS)), row, total_at(trend, row));
        double change =
            level(trend, row, MIN(row + NEIGHBOURS, trend->rows.count), before) - before;
        if (!table_number(trend, row, "may_differ") ||
            fabs(change) < MAX(least_s, share * MIN(before, before + change)))
            continue;
        /* The levels already differ one build earlier; the step is where most of it happens. */
        if ((total_at(trend, row) - total_at(trend, row - 1)) / change < 0.5)
            continue;
        *table_cell(trend, row, "step_change_s") = as_change(change);
        start = row;
    }
}

static void shorten_changes(struct table *trend)
{
    FOR_EACH_ROW (row, trend) {
        struct value *changes = table_cell(trend, row, "changes");
        if (!changes->text)
            continue;
        struct strings each = strings_split(text_replace(changes->text, ", ", "\n"), "\n");
        changes->text = strings_sample(&each, MOST_CHANGES);
    }
}

struct table *trend_collect(struct db *db, const struct trend_request *request)
{
    db_query(db, sql_choose_builds, VALUES(as_text(request->build_id)));
    struct value root = db_value(db, "SELECT root FROM trend_last", NO_VALUES);
    db_query(db, sql_read_times,
             VALUES(as_limit(request->limit), as_text(json_array(&request->patterns)), root));
    struct table *trend = db_query(db, sql_rows, NO_VALUES);
    mark_steps(trend);
    shorten_changes(trend);
    return trend;
}

static const char *short_commit(const struct table *trend, size_t row)
{
    const char *commit = table_text(trend, row, "git_commit");
    return commit ? text_format("%.7s", commit) : NULL;
}

static const char *place_of(const struct table *trend, size_t row)
{
    const char *commit = short_commit(trend, row), *previous = short_commit(trend, row - 1);
    const char *label = table_text(trend, row, "label");
    const char *build = text_format("build %s", label ? label : table_text(trend, row, "build_id"));
    if (text_equal(commit, previous))
        return text_format("%s, still at commit %s", build, commit);
    if (commit)
        return previous ? text_format("commit %s (git log %s..%s)", commit, previous, commit)
                        : text_format("commit %s", commit);
    return build;
}

static void say_step(struct document *document, const struct table *trend, size_t row)
{
    double change = table_number(trend, row, "step_change_s");
    const char *changes = table_text(trend, row, "changes"),
               *file = table_text(trend, row, "moved_file");
    document_say(document, "Stepped %s by %s at %s%s%s%s%s.", change > 0 ? "up" : "down",
                 quantity_seconds(fabs(change)), place_of(trend, row), changes ? ": " : "",
                 changes ? changes : "",
                 file ? text_format("; most in %s (%s)", file,
                                    quantity_change(table_number(trend, row, "moved_change_s")))
                      : "",
                 row + 1 == trend->rows.count ? "; no later build confirms it yet" : "");
}

static void say_steps(struct document *document, const struct table *trend)
{
    size_t said = 0;
    for (size_t row = trend->rows.count; row-- && said < MOST_STEPS;)
        if (table_cell(trend, row, "step_change_s")->type) {
            say_step(document, trend, row);
            said++;
        }
    if (!said)
        document_say(document, "No step stands out from the noise.");
}

static const char *bar(double share)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    struct buffer text = {0};
    size_t length = (size_t)lround(share * BAR_WIDTH * 8);
    for (; length >= COUNT_OF(eighths); length -= COUNT_OF(eighths))
        buffer_add(&text, "█");
    buffer_add(&text, eighths[length]);
    return buffer_text(&text);
}

static struct table *for_people(const struct table *trend)
{
    struct table *table = table_new("started_at name total_s bar step_change_s compiled changes");
    double largest = least_s;
    FOR_EACH_ROW (row, trend)
        largest = MAX(largest, total_at(trend, row));
    FOR_EACH_ROW (row, trend) {
        const char *name =
            short_commit(trend, row) ? short_commit(trend, row) : table_text(trend, row, "label");
        table_add(table,
                  VALUES(*table_cell(trend, row, "started_at"),
                         as_text(name ? name : table_text(trend, row, "build_id")),
                         as_real(total_at(trend, row)),
                         as_text(bar(total_at(trend, row) / largest)),
                         *table_cell(trend, row, "step_change_s"),
                         *table_cell(trend, row, "compiled"), *table_cell(trend, row, "changes")));
    }
    return table;
}

void trend_report(struct document *document, const struct table *trend, const char *subject)
{
    document_add_table(document, "trend", trend, NULL);
    if (!trend->rows.count)
        return;
    const char *last = quantity_seconds(total_at(trend, trend->rows.count - 1));
    if (trend->rows.count == 1) {
        document_lead(document, "The compile time of %s is %s, in the only build so far.", subject,
                      last);
        return;
    }
    document_lead(document, "The compile time of %s went from %s to %s over %zu builds.", subject,
                  quantity_seconds(total_at(trend, 0)), last, trend->rows.count);
    say_steps(document, trend);
    document_add_table(
        document, NULL, for_people(trend),
        "started_at=started,name=at,total_s=total,bar= ,step_change_s=step,compiled=files,changes");
    document_say(
        document,
        "'total' counts every file at its last compile; 'files' were compiled in that build.");
}
