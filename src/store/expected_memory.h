/* How much memory a call will need, judged by earlier ones. */
#pragma once

#include "store/record.h"

/* A file grows from build to build. */
#define EXPECTED_MEMORY_MARGIN 1.1

/* Sets the bytes for a step of each phase, and under PHASE_OTHER those for the whole call. They
 * stay 0 where the database knows nothing, or cannot be read at once. `record` needs only its
 * units. */
void expected_memory_of_call(const char *database, const struct record *record,
                             double expected[PHASE_COUNT]);
