/* Deletes whole builds, with all that only they used. */
#pragma once

#include "store/db.h"

/* A build goes if any limit says so. Each may be UNKNOWN. */
struct prune_limits {
    double ended_before;
    int64_t builds, bytes;
};

/* Returns the deleted builds, oldest first: id, label, started_at, calls, git_commit, git_branch.
 * The limit on bytes never takes the newest build. */
struct table *prune_to(struct db *db, struct prune_limits limits);
void prune_all_but(struct db *db, const char *build_id);
/* Of the file, with its log taken in. */
int64_t prune_size_of(struct db *db);
