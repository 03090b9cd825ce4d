#include "bodies.h"

#include <stdint.h>

/* From -1 to 1, and the same on every machine. */
static float next_coordinate(uint32_t *state)
{
    *state = *state * 1664525U + 1013904223U;
    return (float)(*state >> 8) / (float)(1 << 23) - 1;
}

void bodies_fill_ball(struct vector *positions, int count)
{
    uint32_t state = 1;
    for (int i = 0; i < count;) {
        struct vector p = {.w = 1 / (float)count};
        p.x = next_coordinate(&state);
        p.y = next_coordinate(&state);
        p.z = next_coordinate(&state);
        if (p.x * p.x + p.y * p.y + p.z * p.z <= 1)
            positions[i++] = p;
    }
}
