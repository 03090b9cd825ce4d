/* Whether two builds are alike enough to compare: tools, flags, machine and load. */
#pragma once

#include "compare/comparison.h"

/* what, before, after: one row for each thing that differs. */
struct table *circumstances_compare(const struct comparison *comparison);
