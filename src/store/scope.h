/* Chooses the records that a command reads, into the temporary table `scoped` of scope.sql. */
#pragma once

#include "store/db.h"

struct scope_request {
    const char *build; /* an id, a label, "last" or "last~N"; NULL for the tree as it stands */
    const char *file;  /* only this source or output, wherever it lies; may be NULL */
    struct strings patterns; /* only what matches one of these; may be empty */
};

struct scope {
    const char *error;       /* the request names no build */
    const char *description; /* completes "Covers ..."; NULL if nothing is recorded */
    const char *build_id;    /* NULL for the tree */
    int64_t count;
};

struct scope scope_select(struct db *db, const struct scope_request *request);
/* The id of the build that `name` stands for; NULL, with the reason in `*error`, if none. */
const char *scope_find_build(struct db *db, const char *name, const char **error);
