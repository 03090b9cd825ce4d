/* Shares a file's change in CPU time among its likely causes. The steps of an added architecture
 * are counted exactly. Each phase's other change goes to the first suspect that can act on it. */
#pragma once

#include "compare/pair.h"

/* Fills the `causes` of a timed pair that has a direction. */
void causes_find(struct pair *pair);
/* What changed about a file, in a few words, whether or not it cost time; may be NULL. */
const char *causes_summary(const struct pair *pair);
