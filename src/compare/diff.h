/* A comparison as a document. */
#pragma once

#include "base/document.h"
#include "compare/comparison.h"
#include "compare/verdict.h"

/* `limit` is for the files and the kernels that people see, and may be UNKNOWN. Only `for_programs`
 * are those past it listed at all, since there can be very many. */
void diff_report(struct document *document, const struct verdict *verdict, int64_t limit,
                 bool for_programs);
/* kind, subject, change_s, sources, evidence */
struct table *diff_causes(const struct verdict *verdict);
/* "slower", "new", "same work" and so on. */
const char *diff_word_for(const struct pair *pair);
