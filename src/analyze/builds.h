/* The list of builds, newest first. */
#pragma once

#include "base/document.h"
#include "store/db.h"

/* `id` may be NULL, and `limit` UNKNOWN. Builds that compiled nothing come only with `all`.
 * Returns how many are listed. */
size_t builds_report(struct document *document, struct db *db, const char *id, int64_t limit,
                     bool all);
