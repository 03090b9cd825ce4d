/* Tells from a build's leader, the process whose end is the build's end, whether it goes on. */
#pragma once

#include "base/proc.h"
#include "store/prune.h"

/* Errs on the side of yes, but never for long after the build's processes are gone. */
bool leader_build_goes_on(const struct build_signs *build);
