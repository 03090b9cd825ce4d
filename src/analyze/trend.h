/* How a project's compile time moved from build to build. */
#pragma once

#include "base/document.h"
#include "store/db.h"

struct trend_request {
    const char *build_id;    /* the newest build to include */
    struct strings patterns; /* from scope_patterns: only these sources; may be empty */
    int64_t limit;           /* of builds; may be UNKNOWN */
};

/* A row for each build of the same project and branch that compiled a matching file, oldest first:
 *   build_id, label, started_at, git_commit, git_branch, wall_s
 *   compiled    how many files this build compiled
 *   compiled_s  the time that those took
 *   total_s     the time of all files, each at its last compile, so that a rebuild of one file
 *               can stand beside a full build
 *   toolkit_version  joined by commas, if several
 *   changes     of toolkit, flags and -j since the row before, for people; NULL if there are none
 *   moved_file, moved_change_s  the file whose time changed most in this build
 *   may_differ  0 if this build did the very same work as before, at the same commit
 *   step_change_s  where total_s moved past noise and stayed, by how much; else NULL */
struct table *trend_collect(struct db *db, const struct trend_request *request);
/* `subject` completes "The compile time of ...". */
void trend_report(struct document *document, const struct table *trend, const char *subject);
