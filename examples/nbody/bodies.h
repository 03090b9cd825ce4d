/* Starting conditions, in plain C. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Laid out as CUDA's float4. A position's `w` is the body's mass. */
struct vector {
    float x, y, z, w;
};

/* Fills a unit ball with `count` bodies at rest, of total mass 1. */
void bodies_fill_ball(struct vector *positions, int count);

#ifdef __cplusplus
}
#endif
