#include "analyze/builds.h"

#include "analyze/builds.sql.h"

static struct table *for_people(const struct table *builds)
{
    struct table *table =
        table_new("id started_at wall_s sources failed cached toolkit_version commit label dir");
    FOR_EACH_ROW (row, builds) {
        const char *commit = table_text(builds, row, "git_commit");
        int64_t failed = table_cell(builds, row, "failed")->integer,
                cached = table_cell(builds, row, "cached")->integer;
        table_add(table,
                  VALUES(*table_cell(builds, row, "id"), *table_cell(builds, row, "started_at"),
                         *table_cell(builds, row, "wall_s"), *table_cell(builds, row, "sources"),
                         as_count(failed ? failed : UNKNOWN), as_count(cached ? cached : UNKNOWN),
                         *table_cell(builds, row, "toolkit_version"),
                         as_text(commit ? text_format("%.7s", commit) : NULL),
                         *table_cell(builds, row, "label"), *table_cell(builds, row, "dir")));
    }
    return table;
}

size_t builds_report(struct document *document, struct db *db, const char *id, int64_t limit,
                     bool all)
{
    struct table *builds =
        db_query(db, sql_builds, VALUES(as_text(id), as_limit(limit), as_count(all)));
    document_add_table(document, "builds", builds, NULL);
    document_add_table(document, NULL, for_people(builds),
                       "id=build,started_at=started,wall_s=wall,sources=files,failed,cached,"
                       "toolkit_version=CUDA,commit,label,dir=folder");
    int64_t count =
        db_value(db, "SELECT count(*) FROM build WHERE has_work OR ?1", VALUES(as_count(all)))
            .integer;
    if (!id && count > (int64_t)builds->rows.count)
        document_say(document, "%lld older not shown; --limit N shows more.",
                     (long long)(count - (int64_t)builds->rows.count));
    return builds->rows.count;
}
