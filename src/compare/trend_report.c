/* A trend as a document. */
#include "base/quantity.h"
#include "compare/trend.h"
#include "model/sample.h"

#include <math.h>

enum { BAR_WIDTH = 16, MOST_STEPS = 3, NAMED_SERIES = 4 };

static struct value change_if_any(double change)
{
    return change != 0 ? as_change(change) : (struct value){0};
}

struct table *trend_table(const struct trend *trend)
{
    struct table *table = table_new("build_id label started_at git_commit git_branch wall_s "
                                    "compiled compiled_s total_s toolkit_version "
                                    "changes moved_file moved_change_s may_differ step_change_s "
                                    "cause not_measured outcome series shipped_bytes");
    FOR_EACH (point, trend) {
        const struct recorded_build *build = point->build;
        table_add(table,
                  VALUES(as_text(build->id), as_text(build->label), as_real(build->started_at),
                         as_text(build->git_commit), as_text(build->git_branch),
                         as_real(build->wall_s), as_count(point->compiled),
                         as_real(point->compiled_s > 0 ? point->compiled_s : UNKNOWN),
                         as_real(point->total_s), as_text(point->toolkits), as_text(point->changes),
                         as_text(point->moved_file), change_if_any(point->moved_change_s),
                         as_count(point->may_differ), change_if_any(point->step_change_s),
                         as_text(point->cause), as_count(point->unmeasured),
                         as_text(build_outcome_name(build)), as_text(build->series),
                         as_count(point->shipped_bytes)));
    }
    return table;
}

static const char *short_commit(const struct recorded_build *build)
{
    return build && build->git_commit ? text_format("%.7s", build->git_commit) : NULL;
}

static const char *place_of(const struct recorded_build *build, const struct recorded_build *before)
{
    const char *commit = short_commit(build), *previous = short_commit(before);
    const char *name = text_format("build %s", build->label ? build->label : build->id);
    if (text_equal(commit, previous))
        return text_format("%s, still at commit %s", name, commit);
    if (commit)
        return previous ? text_format("commit %s (git log %s..%s)", commit, previous, commit)
                        : text_format("commit %s", commit);
    return name;
}

static const char *describe_step(const struct trend *trend, size_t at)
{
    const struct trend_point *point = &trend->items[at];
    return text_format(
        "Stepped %s by %s at %s%s%s%s.", point->step_change_s > 0 ? "up" : "down",
        quantity_seconds(fabs(point->step_change_s)),
        place_of(point->build, at ? point[-1].build : NULL), point->changes ? ": " : "",
        text_or(point->changes, ""),
        point->moved_file
            ? text_format("; most in %s (%s%s)", point->moved_file,
                          quantity_change(point->moved_change_s),
                          point->cause && !point->changes ? text_format(", %s", point->cause) : "")
            : "");
}

static void say_steps(struct document *document, const struct trend *trend)
{
    size_t said = 0;
    for (size_t at = trend->count; at-- && said < MOST_STEPS;)
        if (trend->items[at].step_change_s != 0) {
            document_say(document, "%s", describe_step(trend, at));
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

static const char *remarks_on(const struct trend_point *point)
{
    struct strings remarks = {0};
    if (point->build->outcome >= BUILD_FAILED)
        strings_add(&remarks, build_outcome_name(point->build));
    if (point->unmeasured)
        strings_add(&remarks, text_format("%lld not measured", (long long)point->unmeasured));
    if (point->first_measured)
        strings_add(&remarks, text_format("%lld first measured", (long long)point->first_measured));
    if (point->changes)
        strings_add(&remarks, point->changes);
    return remarks.count ? strings_join(&remarks, "; ") : NULL;
}

static struct table *for_people(const struct trend *trend)
{
    struct table *table =
        table_new("started_at name total_s bar step_change_s compiled changes shipped_bytes");
    double largest = 1e-3;
    FOR_EACH (point, trend)
        largest = fmax(largest, point->total_s);
    FOR_EACH (point, trend) {
        const struct recorded_build *build = point->build;
        table_add(table, VALUES(as_real(build->started_at),
                                as_text(build->git_commit ? short_commit(build)
                                        : build->label    ? build->label
                                                          : build->id),
                                as_real(point->total_s), as_text(bar(point->total_s / largest)),
                                change_if_any(point->step_change_s), as_count(point->compiled),
                                as_text(remarks_on(point)), as_count(point->shipped_bytes)));
    }
    return table;
}

static void name_other_series(struct document *document, const struct recorded_build *build)
{
    struct build_list others = trend_other_series(build);
    struct strings names = {0};
    FOR_EACH (other, &others)
        strings_add(&names, text_format("--build %s (%s)", (*other)->id,
                                        (*other)->series_name ? (*other)->series_name
                                                              : sample_describe(*other)));
    if (names.count)
        document_say(document, "This is the series %s. For the others: %s.",
                     build->series_name ? build->series_name : sample_describe(build),
                     strings_sample(&names, NAMED_SERIES));
}

const struct trend_point *trend_first_whole(const struct trend *trend)
{
    const struct trend_point *first = trend->items, *last = first + trend->count - 1;
    while (first < last && (first->unmeasured > last->unmeasured || first[1].first_measured))
        first++;
    return first;
}

void trend_report(struct document *document, const struct trend *trend, const char *subject)
{
    document_add_table(document, "trend", trend_table(trend), NULL);
    if (!trend->count)
        return;
    const struct trend_point *first = trend_first_whole(trend),
                             *last = trend->items + trend->count - 1;
    if (last->total_s <= 0)
        document_lead(document, "The compile time of %s was not measured.", subject);
    else if (first == last)
        document_lead(document, "The compile time of %s is %s, in the only %sbuild so far.",
                      subject, quantity_seconds(last->total_s),
                      trend->count > 1 ? "fully measured " : "");
    else
        document_lead(document, "The compile time of %s went from %s to %s over %zu builds.",
                      subject, quantity_seconds(first->total_s), quantity_seconds(last->total_s),
                      (size_t)(last - first) + 1);
    if (trend->count > 1) {
        say_steps(document, trend);
        document_add_table(document, NULL, for_people(trend),
                           "started_at=started,name=at,total_s=total,bar= "
                           ",step_change_s=step,shipped_bytes=size,compiled=files,changes");
        document_say(document,
                     "'total' counts every file at its last compile; 'files' were compiled in that "
                     "build. A step leaves out what the machine's speed explains.");
    }
    name_other_series(document, last->build);
}
