/* The files that a link really read, from the arguments of ld, nvlink and ar. */
#pragma once

#include "store/record.h"

/* Fills in the record's inputs, and adds the CUDA runtime to its components, and the toolkit's
 * libraries to its clues. What lies in the `scratch` folder is left out. */
void link_inputs_collect(struct record *record, const struct command *command, const char *scratch);
