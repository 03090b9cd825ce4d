/* Runs the programs on the GPU, and records what they measured with their builds. */
#pragma once

#include "validate/setup.h"

/* Returns what held the GPU's clock down meanwhile, or NULL. */
const char *runs_make(const struct validation *plan, const struct setup_list *setups);
