/* Every record, or those of one build, for other databases. These hold one row at a time. */
#pragma once

#include "store/db.h"

#include <stdio.h>

#define RECORDS_TABLES "builds|calls|units|phases|kernels|flags|headers|timings"

struct records_request {
    const char *table;    /* one of RECORDS_TABLES, or NULL */
    const char *build_id; /* NULL for all */
    bool masks;
};

/* Without a table, a line is a call with its build, units, phases, kernels and flags. */
void records_write_jsonl(struct db *db, const struct records_request *request, FILE *out);
/* Without a table, it is the calls. */
void records_write_csv(struct db *db, const struct records_request *request, FILE *out);
/* Into the empty file at `path`, together with the builds of the sound database `earlier`, if that
 * is not NULL. Those that were pruned from `db` are left out. Closes `db`, and returns the error or
 * NULL. */
const char *records_write_sqlite(struct db *db, const struct records_request *request,
                                 const char *earlier, const char *path);
