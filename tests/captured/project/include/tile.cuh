#pragma once

#include "options.h"

template <typename T, int Size, bool Scales> __global__ void tile(T *values, T factor)
{
    T sum = 0;
#pragma unroll
    for (int i = 0; i < Size; i++)
        sum += sin(values[threadIdx.x + i]) * cos(sum);
    values[threadIdx.x] = Scales ? sum * factor : sum;
}

template <typename T, int Size> void launch_tile(T *values, bool scales)
{
    if (scales)
        tile<T, Size, true><<<1, THREADS>>>(values, 2);
    else
        tile<T, Size, false><<<1, THREADS>>>(values, 1);
}
