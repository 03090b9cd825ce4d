/* Shares a file's change in CPU time among its likely causes. The steps of an added architecture
 * are counted exactly. Each phase's other change goes to the first suspect that can act on it. */
#pragma once

#include "compare/pair.h"
#include "config/config.h"

/* Fills the `causes` of a timed pair that has a direction. */
void causes_find(struct pair *pair);
/* For a pair whose whole time moved within the noise. Where its flags act on a few phases alone,
 * the others measure the machine's pace during that very compile. A phase's change counts past
 * `margin`. */
void causes_find_in_phases(struct pair *pair, double margin, const struct thresholds *thresholds);
/* What changed about a file, in a few words, whether or not it cost time; may be NULL. */
const char *causes_summary(const struct pair *pair);
