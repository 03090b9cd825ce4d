/* Which recorded compiles read a file, and so would be changed by an edit of it. */
#pragma once

#include "advise/advice.h"

/* True also where the record cannot tell. */
bool readers_may_read(const struct measurement *unit, const char *path);
/* A compile that may read the file and that this build did not make, or NULL. */
const struct measurement *readers_outside_build(const struct schedule *schedule, const char *path);
/* The same, or else one of this build's that is not the advice's own. */
const struct measurement *readers_beside_advice(const struct advisor *advisor,
                                                const struct advice *advice, const char *path);
