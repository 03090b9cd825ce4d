/* The time of each header, template and kernel, from the compiler's own timers. */
#pragma once

#include "base/document.h"
#include "experiment/replay.h"

/* Compiles the file again. Returns NULL, or why that failed. `limit` may be UNKNOWN. */
const char *profile_report(struct document *document, const struct replay *replay, int64_t limit);
