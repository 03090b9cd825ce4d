/* Runs every rule, and lists what they found. */
#pragma once

#include "analyze/finding.h"
#include "base/table.h"

struct strings findings_ids(void);
/* The worst first, with the columns that a document's findings have. `db` must have a scope, or
 * be NULL; `survey` may be NULL. */
struct table *findings_collect(struct db *db, const struct config *config,
                               const struct survey *survey);
/* How many are of this severity or worse. */
size_t findings_count(const struct table *findings, const char *least_severity);
/* "1 error, 2 notes", or "no findings". */
const char *findings_tally(const struct table *findings);
