// Wants about 100 registers. BOUNDS may be __launch_bounds__(...).
#ifndef BOUNDS
#define BOUNDS
#endif

__global__ void BOUNDS hungry(float *x, int rounds)
{
    constexpr int count = 90;
    float held[count];
#pragma unroll
    for (int i = 0; i < count; i++)
        held[i] = x[threadIdx.x + i * 64];
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < count; i++)
            held[i] = held[i] * held[(i + 7) % count] + x[round];
#pragma unroll
    for (int i = 0; i < count; i++)
        x[threadIdx.x + i * 64] = held[i];
}
