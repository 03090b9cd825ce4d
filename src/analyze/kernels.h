/* The resources of the kernels in a scope. */
#pragma once

#include "base/document.h"
#include "store/scope.h"

#define KERNEL_SORTS "spills registers stack shared code occupancy"

/* Makes the temporary table `scoped_kernel` of kernels.sql, if it is not there. Most findings need
 * only the few that spilled under a limit. */
void kernels_prepare(struct db *db, bool only_capped);
/* `sort` is one of KERNEL_SORTS. With `each`, a template's instantiations get a row each. */
void kernels_report(struct document *document, struct db *db, const struct scope *scope,
                    const char *sort, int64_t limit, bool each);
