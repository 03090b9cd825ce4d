/* A trend as a document. */
#include "base/quantity.h"
#include "compare/trend.h"

#include <math.h>

enum { BAR_WIDTH = 16, MOST_STEPS = 3, NAMED_SERIES = 4 };

static struct value change_if_any(double change)
{
    return change != 0 ? as_change(change) : (struct value){0};
}

static const char *name_of(const struct recorded_build *build)
{
    return build->git_commit ? text_format("%.7s", build->git_commit)
                             : text_or(build->label, build->id);
}

/* Where the cause of a step lies; NULL for a point that is none. */
static const char *place_of(const struct trend_point *point)
{
    const struct recorded_build *build = point->build;
    const char *name = text_format("build %s", text_or(build->label, build->id));
    if (point->step_change_s == 0)
        return NULL;
    if (!build->git_commit)
        return name;
    if (point->commits == 0)
        return text_format("%s, still at commit %s", name, name_of(build));
    if (point->commits == 1 || !point->since_commit)
        return text_format("commit %s", name_of(build));
    return text_format("one of the %s in %.7s..%s",
                       point->commits > 0 ? quantity_of(point->commits, "commit") : "commits",
                       point->since_commit, name_of(build));
}

const char *trend_explain_rise(const struct trend_point *point)
{
    if (point->step_change_s == 0 ||
        text_equal(quantity_change(point->rise_s), quantity_change(point->step_change_s)))
        return NULL;
    return text_format(
        "The total moved by %s; the rest of that is %s.", quantity_change(point->rise_s),
        point->first_measured ? "files that were first measured here, and the machine"
                              : "the machine's speed and noise");
}

struct table *trend_table(const struct trend *trend)
{
    struct table *table = table_new("build_id label started_at git_commit git_branch wall_s "
                                    "compiled compiled_s total_s toolkit_version "
                                    "changes moved_file moved_change_s may_differ step_change_s "
                                    "cause not_measured outcome series shipped_bytes is_complete "
                                    "since_commit commits rise_s _why_rise");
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
                         as_count(point->shipped_bytes), as_count(point->is_complete),
                         as_text(point->since_commit), as_count(point->commits),
                         as_change(point->rise_s), as_text(trend_explain_rise(point))));
    }
    return table;
}

static const char *describe_step(const struct trend_point *point)
{
    const char *why_rise = trend_explain_rise(point);
    return text_format(
        "Stepped %s by %s at %s%s%s%s.%s%s", point->step_change_s > 0 ? "up" : "down",
        quantity_seconds(fabs(point->step_change_s)), place_of(point), point->changes ? ": " : "",
        text_or(point->changes, ""),
        point->moved_file
            ? text_format("; most in %s (%s%s)", point->moved_file,
                          quantity_change(point->moved_change_s),
                          point->cause && !point->changes ? text_format(", %s", point->cause) : "")
            : "",
        why_rise ? " " : "", text_or(why_rise, ""));
}

static void say_steps(struct document *document, const struct trend *trend)
{
    size_t said = 0;
    for (size_t at = trend->count; at-- && said < MOST_STEPS;)
        if (trend->items[at].step_change_s != 0) {
            document_say(document, "%s", describe_step(&trend->items[at]));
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
        strings_add(&remarks,
                    text_format("incomplete: %lld not measured", (long long)point->unmeasured));
    else if (!point->is_complete)
        strings_add(&remarks, "incomplete");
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
        table_add(table, VALUES(as_real(build->started_at), as_text(name_of(build)),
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
    *LIST_ADD(&others) = (struct recorded_build *)build;
    for (size_t i = 0; i + 1 < others.count; i++)
        strings_add(&names, text_format("--build %s (%s)", others.items[i]->id,
                                        trend_name(others.items[i], &others)));
    if (names.count)
        document_say(document, "This is one series (%s). For the others: %s.",
                     trend_name(build, &others), strings_sample(&names, NAMED_SERIES));
}

const struct trend_point *trend_first_whole(const struct trend *trend)
{
    const struct trend_point *first = trend->items, *last = first + trend->count - 1;
    const struct trend_point *whole = first;
    for (const struct trend_point *point = first; point < last; point++)
        if (point->unmeasured > last->unmeasured || point[1].first_measured)
            whole = point + 1;
    return whole;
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
    else if (first == last && last->unmeasured)
        document_lead(
            document,
            "The compile time of %s is at least %s: %s not measured, so the points are incomplete.",
            subject, quantity_seconds(last->total_s),
            text_format("%s %s", quantity_of(last->unmeasured, "output"),
                        last->unmeasured > 1 ? "are" : "is"));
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
