/* Checks that tracing works with one toolkit on this machine. */
#pragma once

#include "base/table.h"
#include "validate/plan.h"

#define TRACER_COLUMNS "toolkit check result detail"

/* Adds a row for each check. Its result is "passed" or "failed". */
void tracer_check(struct table *checks, const struct validation *plan,
                  const struct toolchain *toolchain);
