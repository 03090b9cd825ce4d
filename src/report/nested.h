/* A rollup of any depth, as rows within rows. */
#pragma once

#include "base/document.h"
#include "model/costs.h"

/* Programs get the innermost rows as `rows`, and those around them as `groups`. People get both in
 * one indented table. At each level the rows past `limit`, which may be UNKNOWN, are summed in one.
 */
void nested_report(struct document *document, const struct scope *scope, struct rollup *costs,
                   enum measure sort, int64_t limit);
