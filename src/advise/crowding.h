/* Takes the waiting for a core out of recorded times. */
#pragma once

#include "advise/model.h"

struct span {
    double start_s, wall_s, cpu_s;
};

/* Sets each piece's seconds and cores from its span, which has the same index. */
void crowding_remove(struct model *model, const struct span *spans);
