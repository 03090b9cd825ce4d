#include "page/records.h"

#include "base/arena.h"
#include "compare/diff.h"
#include "compare/trend.h"
#include "findings/findings.h"
#include "model/costs.h"
#include "model/members.h"
#include "model/rollup.h"
#include "page/calls.h"
#include "render/render.h"
#include "report/gaps.h"
#include "report/origins.h"
#include "report/outcome.h"
#include "report/templates.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_CHANGES = 200, TREND_BUILDS = 50 };

static struct table *describe_build(const struct recorded_build *build)
{
    return table_of(VALUES(
        named("id", as_text(build->id)), named("label", as_text(build->label)),
        named("host", as_text(build->host)), named("started_at", as_real(build->started_at)),
        named("wall_s", as_real(build->wall_s)), named("exit_status", as_count(build->exit_status)),
        named("outcome", as_text(build_outcome_name(build))), named("argv", as_text(build->argv)),
        named("jobs", as_count(build->jobs)), named("root", as_text(build->root)),
        named("git_commit", as_text(build->git_commit)),
        named("git_branch", as_text(build->git_branch)), named("ci_url", as_text(build->ci_url)),
        named("cores", as_count(build->cores)),
        named("memory_bytes", as_count(build->memory_bytes))));
}

static struct table *describe_own_build(const struct export_source *source)
{
    struct table *table = describe_build(source->build);
    double compile_s = 0;
    FOR_EACH (target, &source->scope->targets)
        compile_s += fmax(target->latest->usage.wall_s, 0);
    struct measurement_list shipped = shipped_outputs(source->scope);
    struct strings reasons = failure_sentences(&source->failure);
    table_set(table, VALUES(named("project", as_text(source->project)),
                            named("series", as_text(source->series)),
                            named("compile_s", as_real(compile_s)),
                            named("ending", as_text(outcome_ending(source->build))),
                            named("trouble", as_text(outcome_trouble(source->build))),
                            named("why_failed", as_text(strings_join(&reasons, "\n"))),
                            named("shipped_bytes", as_count(shipped_bytes(&shipped))),
                            named("why_no_baseline", as_text(source->why_no_baseline))));
    return table;
}

/* A finding can be about every file, so its files are in a packed table. */
static struct table *findings_without_files(const struct finding_list *findings)
{
    struct table *table = findings_table(findings);
    table->keys.count = strings_split("id severity message evidence cost fix", " ").count;
    return table;
}

static void write_overview(const struct export_source *source, FILE *out)
{
    struct document document = {0};
    document_add_object(&document, "build", describe_own_build(source));
    document_add_table(&document, "findings", findings_without_files(&source->findings), NULL);
    gaps_report(&document, source->scope);
    render_json(&document, out);
}

static void write_trend(const struct export_source *source, FILE *out)
{
    struct arena_mark mark = arena_mark();
    struct trend trend = trend_collect(&(struct trend_request){
        .build = source->build, .limit = TREND_BUILDS, .thresholds = source->thresholds});
    struct document document = {.is_for_page = true};
    const char *first_whole = trend.count ? trend_first_whole(&trend)->build->id : NULL;
    document_add_object(&document, "about",
                        table_of(VALUES(named("first_whole", as_text(first_whole)))));
    document_add_table(&document, "points", trend_table(&trend), NULL);
    (void)fputs(",\"trend\":", out);
    render_json(&document, out);
    arena_release(mark);
}

static double seconds_of(const struct target *target)
{
    const struct measurement *unit = target_timed_record(target);
    return unit ? fmax(unit->usage.wall_s, 0) : 0;
}

static int slowest_first(const void *left, const void *right)
{
    return ORDER_OF(seconds_of(right), seconds_of(left));
}

static struct scope slowest_cuda_files(const struct scope *scope)
{
    struct scope slowest = *scope;
    slowest.targets = (struct target_list){0};
    FOR_EACH (target, &scope->targets)
        if (measurement_is_cuda(target->latest))
            *LIST_ADD(&slowest.targets) = *target;
    LIST_SORT(&slowest.targets, slowest_first);
    slowest.targets.count = MIN(slowest.targets.count, FILES_WITH_CHARGES);
    return slowest;
}

static void write_costs(const struct scope *scope, FILE *out)
{
    enum { MOST_ROWS = 100 };
    struct arena_mark mark = arena_mark();
    struct document document = {.is_for_page = true};
    struct scope slowest = slowest_cuda_files(scope);
    struct rollup *all = costs_of_scope(&slowest, GROUPED(BY_TEMPLATE));
    double whole_s = 0;
    FOR_EACH (target, &scope->targets)
        whole_s += seconds_of(target);
    struct largest_rows rows = rollup_largest(all, MEASURE_SECONDS, MOST_ROWS);
    document_add_table(&document, "templates", templates_table(&rows, whole_s), NULL);
    /* Where the project wrote every kernel, the origins are the templates. */
    bool has_library = false;
    FOR_EACH (row, all)
        has_library |= origin_is_library((*row)->label.name);
    if (has_library)
        rows = rollup_largest(costs_of_scope(&slowest, GROUPED(BY_ORIGIN)), MEASURE_SECONDS,
                              MOST_ROWS);
    document_add_table(&document, "origins", origins_table(&rows, whole_s), NULL);
    (void)fputs(",\"costs\":", out);
    render_json(&document, out);
    arena_release(mark);
}

/* The pairs that this build has a timed unit for are in the packed table of units. */
static struct table *other_files(const struct comparison *comparison)
{
    struct table *files = table_new("file before_s after_s change_s verdict");
    FOR_EACH (pair, &comparison->pairs)
        if (pair->kind == PAIR_REMOVED || verdict_is_unmeasured(pair) ||
            (pair->after && pair->new.latest->build != comparison->after->build))
            table_add(files, VALUES(as_text(measurement_name(pair_subject(pair))),
                                    as_real(pair->before ? pair->before->usage.wall_s : UNKNOWN),
                                    as_real(pair->after ? pair->after->usage.wall_s : UNKNOWN),
                                    as_change(pair_change_s(pair)), as_text(diff_word_for(pair))));
    table_sort(files, "change_s");
    return table_head(files, MOST_CHANGES);
}

static void write_comparison(const struct verdict *verdict, FILE *out)
{
    struct arena_mark mark = arena_mark();
    struct document diff = {0}, kept = {.is_for_page = true};
    diff_report(&diff, verdict, MOST_CHANGES, false);
    FOR_EACH (part, &diff) {
        if (!part->key || part->table == diff.main_table || text_equal(part->key, "rebuilt"))
            continue;
        part->table = table_head(part->table, MOST_CHANGES);
        *LIST_ADD(&kept) = *part;
    }
    document_add_table(&kept, "other_files", other_files(verdict->comparison), NULL);
    document_add_object(&kept, "baseline", describe_build(verdict->comparison->before->build));
    render_json(&kept, out);
    arena_release(mark);
}

void page_write_data(const struct export_source *source, size_t most_bytes, FILE *out)
{
    (void)fputs("{\"overview\":", out);
    write_overview(source, out);
    write_trend(source, out);
    if (source->verdict) {
        (void)fputs(",\"comparison\":", out);
        write_comparison(source->verdict, out);
    }
    struct document settings = {0};
    document_add_table(&settings, "profiles", calls_write(source, most_bytes, out), NULL);
    (void)fputs(",\"settings\":", out);
    render_json(&settings, out);
    write_costs(source->scope, out);
    (void)fputc('}', out);
}
