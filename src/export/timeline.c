#include "export/timeline.h"

#include "export/timeline.sql.h"

struct walk {
    struct db *db;
    struct timeline_visitor visitor;
};

static void visit_call(const struct table *call, void *context)
{
    const struct walk *walk = context;
    walk->visitor.call(call, walk->visitor.context);
    db_each(walk->db, sql_steps, VALUES(*table_cell(call, 0, "id")), walk->visitor.step,
            walk->visitor.context);
}

void timeline_walk(struct db *db, const char *build_id, struct timeline_visitor visitor)
{
    db_each(db, sql_calls, VALUES(as_text(build_id)), visit_call, &(struct walk){db, visitor});
}

struct table *timeline_jobs(struct db *db, const char *build_id)
{
    return db_query(db, sql_jobs, VALUES(as_text(build_id)));
}

size_t timeline_job_of(const struct table *jobs, const struct table *call)
{
    FOR_EACH_ROW (row, jobs)
        if (table_cell(jobs, row, "host_id")->integer == table_cell(call, 0, "host_id")->integer &&
            table_cell(jobs, row, "ci_id")->integer == table_cell(call, 0, "ci_id")->integer)
            return row;
    return 0;
}
