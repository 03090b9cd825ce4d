/* A call's units: one for each source, and one for its link, each with what it made. */
#pragma once

#include "record/observed.h"
#include "store/record.h"

/* A call's units: one for each source, and one for its link. */

void units_create(struct record *record, const struct command *command);
/* Gives each its paths in the project. `folders` are as for root_of. */
void units_name(struct record *record, const struct strings *folders);
/* JIT compilers hand ptxas files with random names, so those are named after their kernels. */
void units_rename_temporary(struct record *record);
/* False for a call that is no work of the build, such as a configure test. */
bool units_are_ranked(const struct record *record, const struct command *command);
/* Fills in times, outcomes, headers and kernels. `record` must have its steps and its cache. */
void units_finish(struct record *record, const struct command *command,
                  const struct scratch *scratch);
