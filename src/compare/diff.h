/* A comparison as a document. */
#pragma once

#include "base/document.h"
#include "compare/comparison.h"

/* `limit` is for files and for kernels, and may be UNKNOWN. The builds must share a file. */
void diff_report(struct document *document, const struct comparison *comparison, int64_t limit);
