/* A compiler cache that runs nvcc-trace as its compiler knows that compiler only by our file. Which
 * nvcc we then choose is out of its sight, so it would serve one toolkit's objects for another's.
 */
#pragma once

#include "trace/invocation.h"

/* For a call whose compiler we chose. If a cache made it, tells the cache which compiler that is,
 * and may end the process. */
void behind_cache_answer(const struct invocation *call);
