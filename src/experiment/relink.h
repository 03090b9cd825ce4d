/* The words of a recorded link or host compile, less those that name its output. */
#pragma once

#include "experiment/replay.h"

/* Reads the call's arguments, in the call's folder. */
void relink_prepare(struct replay *replay, const struct strings *arguments);
/* All but the source and the output. */
struct strings relink_options(const struct replay *replay, const struct variant *variant);
