/* A call's units: one for each source, and one for its link. */
#pragma once

#include "store/record.h"
#include "trace/scratch.h"

void units_create(struct record *record, const struct command *command);
void units_hash_sources(struct record *record);
/* Fills in times, outcomes, headers and kernels. `record` must have its steps and its cache. */
void units_finish(struct record *record, const struct command *command,
                  const struct scratch *scratch);
