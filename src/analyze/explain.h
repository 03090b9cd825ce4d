/* Why one file is slow, from its record alone. */
#pragma once

#include "analyze/snapshot.h"
#include "base/document.h"

/* `limit` is for each list, and may be UNKNOWN. */
void explain_report(struct document *document, const struct shot *shot, int64_t limit);
