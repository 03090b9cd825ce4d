// Test data that host and device can each compute from an index, so none has to be copied.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define HOST_AND_DEVICE __host__ __device__
#else
#define HOST_AND_DEVICE
#endif

// SplitMix64's output for this position in its sequence.
HOST_AND_DEVICE inline uint64_t scramble(uint64_t index)
{
    uint64_t x = (index + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

// Zeros or a ramp would hide a wrong index, and a GPU draws less power on them.
HOST_AND_DEVICE inline uint32_t pattern(uint64_t index)
{
    return scramble(index) >> 32;
}

HOST_AND_DEVICE inline float pattern_between(uint64_t index, float low, float high)
{
    return low + (high - low) * (pattern(index) >> 8) / float(1 << 24);
}
