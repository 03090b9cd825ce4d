/* The calls of one build in the order they started, each with its steps, one at a time. */
#pragma once

#include "store/db.h"

struct timeline_visitor {
    /* Each gets a table of one row, as timeline.sql makes it, and may keep nothing of it. */
    void (*call)(const struct table *call, void *context);
    void (*step)(const struct table *step, void *context);
    void *context;
};

void timeline_walk(struct db *db, const char *build_id, struct timeline_visitor visitor);
/* One row for each machine and CI job that took part. */
struct table *timeline_jobs(struct db *db, const char *build_id);
/* The row of `jobs` that a call belongs to. */
size_t timeline_job_of(const struct table *jobs, const struct table *call);
