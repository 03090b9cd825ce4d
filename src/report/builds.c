#include "report/builds.h"

#include "model/series.h"

static struct table *builds_table(const struct build_list *builds)
{
    struct table *table = table_new(
        "id label started_at wall_s compile_s calls sources failed cached toolkit_version "
        "git_commit "
        "git_branch dir host jobs exit_status argv ci_system ci_job ci_run ci_url outcome series");
    FOR_EACH (each, builds) {
        const struct recorded_build *build = *each;
        struct build_totals totals = build_totals(build);
        series_read(build->history);
        table_add(table,
                  VALUES(as_text(build->id), as_text(build->label), as_real(build->started_at),
                         as_real(build->wall_s), as_real(totals.compile_s), as_count(totals.calls),
                         as_count(totals.sources), as_count(totals.failed), as_count(totals.cached),
                         as_text(totals.toolkits), as_text(build->git_commit),
                         as_text(build->git_branch), as_text(build->root), as_text(build->host),
                         as_count(build->jobs), as_count(build->exit_status), as_text(build->argv),
                         as_text(build->ci_system), as_text(build->ci_job), as_text(build->ci_run),
                         as_text(build->ci_url), as_text(build_outcome_name(build)),
                         as_text(build->series)));
    }
    return table;
}

/* People see only the outcomes that are trouble, and the series only where there are several. */
static struct table *for_people(const struct table *all, const struct build_list *builds)
{
    struct table *table = table_new("id started_at wall_s sources failed cached outcome "
                                    "toolkit_version commit label series dir");
    bool has_several = false;
    FOR_EACH (build, builds)
        FOR_EACH (other, builds)
            has_several = has_several || (text_equal((*build)->project, (*other)->project) &&
                                          text_differs((*build)->series, (*other)->series));
    FOR_EACH_ROW (row, all) {
        const struct recorded_build *build = builds->items[row];
        const char *open_end = build->has_unended_run ? "not ended" : NULL;
        table_add(
            table,
            VALUES(as_text(build->id), as_real(build->started_at), as_real(build->wall_s),
                   *table_cell(all, row, "sources"),
                   unless_zero(table_cell(all, row, "failed")->integer),
                   unless_zero(table_cell(all, row, "cached")->integer),
                   as_text(build->outcome >= BUILD_FAILED ? build_outcome_name(build) : open_end),
                   *table_cell(all, row, "toolkit_version"),
                   as_text(build->git_commit ? text_format("%.7s", build->git_commit) : NULL),
                   as_text(build->label),
                   as_text(has_several || build->series_name ? series_describe(build) : NULL),
                   as_text(build->root)));
    }
    return table;
}

void builds_report(struct document *document, const struct build_list *builds, int64_t older)
{
    struct table *table = builds_table(builds);
    document_add_table(document, "builds", table, NULL);
    document_add_table(
        document, NULL, for_people(table, builds),
        "id=build,started_at=started,wall_s=wall,sources=files,failed,cached,outcome,"
        "toolkit_version=CUDA,commit,label,series,dir=folder");
    if (older > 0)
        document_say(document, "%lld older not shown; --limit N shows more.", (long long)older);
}
