#include "report/jit.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/quantity.h"
#include "model/details.h"
#include "report/rebuilt.h"

#include <sys/param.h>

enum { NAMED_LIBRARIES = 3 };

struct jit_totals {
    const struct recorded_build *build;
    int64_t compiles, failed, by_driver[DRIVER_COUNT];
    double wall_s; /* A moment counts once, however many compiles ran in it. */
    double failed_s;
    struct strings ptx_owners, missing_archs;
};

static const struct recorded_build *build_of(const struct scope *scope)
{
    FOR_EACH (target, &scope->targets)
        if (measurement_is_jit(target->latest))
            return target->latest->build;
    return scope->targets.count ? NULL : scope->build;
}

struct span {
    double start, wall_s;
};

struct spans {
    LIST_OF(struct span);
};

static int by_start(const void *left, const void *right)
{
    return ORDER_OF(((const struct span *)left)->start, ((const struct span *)right)->start);
}

static double covered_s(struct spans *spans)
{
    double seconds = 0, counted_until = 0;
    LIST_SORT(spans, by_start);
    FOR_EACH (span, spans)
        seconds += clock_cover(&counted_until, span->start, span->wall_s);
    return seconds;
}

/* The failed ones are in no scope, since a program may expect them. */
static struct jit_totals totals_of(const struct scope *scope)
{
    struct jit_totals totals = {.build = build_of(scope)};
    if (!totals.build)
        return totals;
    struct measurement_reader reader = measurement_select_build(totals.build);
    struct spans spans = {0};
    for (struct measurement unit; measurement_next(&reader, &unit);) {
        if (!measurement_is_jit(&unit))
            continue;
        struct recorded_steps steps = details_steps(&unit);
        FOR_EACH (step, &steps)
            *LIST_ADD(&spans) = (struct span){unit.started_at + step->offset_s, step->usage.wall_s};
        const struct clue *owner = clue_find(&unit.settings->clues, CLUE_PTX_FROM);
        if (owner) {
            strings_add_once(&totals.ptx_owners, path_base(owner->subject));
            strings_add_once(&totals.missing_archs,
                             text_format("sm_%lld", (long long)owner->bytes));
        }
        totals.compiles++;
        totals.by_driver[unit.settings->driver]++;
        totals.failed += unit.outcome == UNIT_UNRANKED;
        totals.failed_s += unit.outcome == UNIT_UNRANKED ? unit.usage.wall_s : 0;
    }
    totals.wall_s = covered_s(&spans);
    return totals;
}

static const char *describe(const struct jit_totals *totals)
{
    struct strings counts = {0};
    for (enum driver driver = 0; driver < DRIVER_COUNT; driver++)
        if (totals->by_driver[driver])
            strings_add(&counts,
                        text_format("%s of %s", quantity_of(totals->by_driver[driver], "call"),
                                    drivers[driver].name));
    struct buffer text = {0};
    buffer_format(&text, "Compiling at run time took %s, %s of the run, in %s",
                  quantity_seconds(totals->wall_s),
                  quantity_percent(totals->wall_s / MAX(totals->build->wall_s, totals->wall_s)),
                  strings_join(&counts, ", "));
    if (totals->failed)
        buffer_format(&text, "; %lld failed, after %s", (long long)totals->failed,
                      quantity_seconds(totals->failed_s));
    if (totals->ptx_owners.count)
        buffer_format(&text, ". The driver found no machine code for %s in %s",
                      strings_join(&totals->missing_archs, ", "),
                      strings_sample(&totals->ptx_owners, NAMED_LIBRARIES));
    return buffer_text(&text);
}

const char *jit_sentence(const struct scope *scope)
{
    struct jit_totals totals = totals_of(scope);
    return totals.compiles ? describe(&totals) : NULL;
}

void jit_explain(struct document *document, const struct scope *scope, int64_t limit)
{
    struct jit_totals totals = totals_of(scope);
    if (!totals.compiles)
        return;
    document_say(document, "%s.", describe(&totals));
    document_add_object(document, "jit",
                        table_of(VALUES(named("wall_s", as_real(totals.wall_s)),
                                        named("run_s", as_real(totals.build->wall_s)),
                                        named("compiles", as_count(totals.compiles)),
                                        named("failed", as_count(totals.failed)))));
    struct largest_rows reasons = rebuilt_reasons(scope_of_build(totals.build), limit);
    document_add_table(document, "rebuilt", rebuilt_table(&reasons), NULL);
    FOR_EACH (reason, &reasons)
        document_say(document, "%s.", rebuilt_sentence(*reason));
}
