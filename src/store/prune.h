/* Deletes whole builds, with all that only they used. */
#pragma once

#include "store/db.h"

/* What the database knows of whether a build has ended. */
struct build_signs {
    const char *id, *leader;
    double last_record_at;
    int runs, open_runs;
};

/* A build goes if any limit says so, unless it still goes on. Each limit may be UNKNOWN. */
struct prune_limits {
    double ended_before;
    int64_t builds, bytes;
    bool (*goes_on)(const struct build_signs *build);
};

struct prune_result {
    /* Oldest first: id, label, started_at, calls, git_commit, git_branch. */
    struct table *deleted;
    int64_t builds_left;
    int64_t builds_going_on;   /* that a limit would have taken */
    int64_t forgotten_outputs; /* still on disk, but now without a record */
};

/* The limit on bytes never takes the newest build. `db` needs the functions of functions.h. */
struct prune_result prune_to(struct db *db, struct prune_limits limits);
void prune_all_but(struct db *db, const char *build_id);
/* Deletes the builds that were pruned from `example`. */
void prune_alike(struct db *db, struct db *example);
/* Of the file, with its log taken in. */
int64_t prune_size_of(struct db *db);
