#include "compare/circumstances.h"

#include "base/quantity.h"

#include <math.h>
#include <stddef.h>

static void add(struct table *table, const char *what, const char *before, const char *after)
{
    if (texts_differ(before, after))
        table_add(table, VALUES(as_text(what), as_text(before ? before : "none"),
                                as_text(after ? after : "none")));
}

static const char *joined(const struct strings *texts)
{
    return texts->count ? strings_join(texts, " ") : NULL;
}

static void add_tools(struct table *table, const struct comparison *comparison)
{
    enum { TOOLKITS, HOSTS, ARCHS, FLAGS, KINDS };
    static const char *const names[] = {"toolkit", "host compiler", "architectures", "flags"};
    struct strings seen[KINDS][2] = {0};
    FOR_EACH (pair, &comparison->pairs) {
        const struct shot *shots[] = {pair->before, pair->after};
        for (size_t side = 0; side < 2; side++) {
            if (shots[side]->toolkit)
                strings_add_once(&seen[TOOLKITS][side], shots[side]->toolkit);
            if (shots[side]->host_compiler)
                strings_add_once(&seen[HOSTS][side], shots[side]->host_compiler);
            FOR_EACH (arch, &shots[side]->archs)
                strings_add_once(&seen[ARCHS][side], *arch);
            FOR_EACH (flag, side ? &pair->added_flags : &pair->removed_flags)
                strings_add_once(&seen[FLAGS][side], *flag);
        }
    }
    for (size_t kind = 0; kind < KINDS; kind++)
        add(table, names[kind], joined(&seen[kind][0]), joined(&seen[kind][1]));
}

static const char *machine_of(const struct table *build)
{
    return text_format("%s, %s, %s", table_text(build, 0, "host"),
                       quantity_of(table_cell(build, 0, "cores")->integer, "core"),
                       quantity_bytes(table_number(build, 0, "memory_bytes")));
}

static const char *jobs_of(const struct table *build)
{
    return table_cell(build, 0, "jobs")->type
               ? text_format("-j%.0f", table_number(build, 0, "jobs"))
               : NULL;
}

static const char *commit_of(const struct table *build)
{
    return table_text(build, 0, "git_commit")
               ? text_format("%.10s", table_text(build, 0, "git_commit"))
               : NULL;
}

/* These always differ a little. */
static void add_load(struct table *table, const struct comparison *comparison)
{
    static const struct {
        const char *what, *unit;
        size_t field;
        double least_change;
    } measures[] = {
        {"load", "", offsetof(struct shot, load), 1},
        {"CPU pressure", "%", offsetof(struct shot, cpu_pressure), 15},
        {"memory pressure", "%", offsetof(struct shot, memory_pressure), 2},
    };
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        double before = 0, after = 0;
        FOR_EACH (pair, &comparison->pairs) {
            before += *(const double *)((const char *)pair->before + measures[i].field) /
                      (double)comparison->pairs.count;
            after += *(const double *)((const char *)pair->after + measures[i].field) /
                     (double)comparison->pairs.count;
        }
        if (fabs(after - before) >= measures[i].least_change)
            add(table, measures[i].what, text_format("%.1f%s", before, measures[i].unit),
                text_format("%.1f%s", after, measures[i].unit));
    }
}

struct table *circumstances_compare(const struct comparison *comparison)
{
    const struct snapshot *a = comparison->before, *b = comparison->after;
    struct table *table = table_new("what before after");
    add_tools(table, comparison);
    add(table, "commit", commit_of(a->build), commit_of(b->build));
    add(table, "jobs", jobs_of(a->build), jobs_of(b->build));
    add(table, "machine", machine_of(a->build), machine_of(b->build));
    add_load(table, comparison);
    add(table, "cache hits", text_format("%lld", (long long)a->cached),
        text_format("%lld", (long long)b->cached));
    add(table, "outputs", text_format("%zu", a->shots.count), text_format("%zu", b->shots.count));
    return table;
}
