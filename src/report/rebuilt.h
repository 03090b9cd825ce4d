/* Why an incremental build compiled each of its files again. */
#pragma once

#include "base/document.h"
#include "model/rollup.h"
#include "model/scope.h"

/* Completes "rebuilt because ...". NULL for a first compile, for one whose output was not there,
 * and where the records cannot tell. */
const char *rebuilt_reason(const struct measurement *unit);
/* One row for each reason, the costliest first, with its files within it. Only the compiles of the
 * scope's own build count. */
struct largest_rows rebuilt_reasons(const struct scope *scope, int64_t limit);
/* "3 files (12s) rebuilt because common.h changed" */
const char *rebuilt_sentence(const struct rollup *reason);
struct table *rebuilt_table(const struct largest_rows *reasons);
