/* Chooses the records that a command reads, into the temporary table `scoped` of scope.sql. */
#pragma once

#include "store/db.h"

struct scope_request {
    const char *build; /* an id, label, branch, commit, "last" or "last~N"; NULL for the tree */
    const char *avoided_build; /* an id, or NULL: of the builds that fit the name, others of its
                                  checkout come first */
    bool is_one_build;         /* without a name, the last one here and not the tree */
    const char *file;          /* only this source or output, wherever it lies; may be NULL */
    struct strings patterns;   /* only what matches one of these; may be empty */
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
/* The newest build with a file under the working folder, else the newest of all; may be NULL. */
const char *scope_last_build_here(struct db *db);
/* Paths as the user gave them, as patterns for path_matches. */
struct strings scope_patterns(const struct strings *given);
