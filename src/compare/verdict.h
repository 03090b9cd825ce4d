/* What a comparison comes to. */
#pragma once

#include "analyze/finding.h"
#include "compare/comparison.h"

/* "regression", "improvement", "busy-machine" or "unchanged". */
const char *verdict_word(const struct comparison *comparison);
const char *verdict_sentence(const struct comparison *comparison);
/* kind, subject, change_s, sources, evidence. With the machine's share, which comes last, they add
 * up to the change in wall time. */
struct table *verdict_causes(const struct comparison *comparison);
/* One for each kind of regression past the thresholds. */
void verdict_add_findings(struct inquiry *inquiry, const struct comparison *comparison);
