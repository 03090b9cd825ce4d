// The exact sum of 32-bit words.
//
// The arithmetic is trivial, so the one aim is to keep the memory busy: 16-byte loads, several in
// flight for each thread, and a grid that stays resident. Threads meet only once, at the end.
#pragma once

#include "device.cuh"

using Sum = unsigned long long;

__device__ inline Sum sum_of(uint4 quad)
{
    return Sum(quad.x) + quad.y + quad.z + quad.w;
}

// Adds to `*total`. `words` must be aligned to 16 bytes, as memory from cudaMalloc is.
static __global__ void add_words(const uint32_t *__restrict__ words, size_t count, Sum *total)
{
    constexpr int in_flight = 4;
    const uint4 *quads = reinterpret_cast<const uint4 *>(words);
    size_t quad_count = count / 4, stride = grid_threads(), i = grid_index();

    Sum sum = 0;
    for (; i + (in_flight - 1) * stride < quad_count; i += in_flight * stride) {
        uint4 loaded[in_flight];
#pragma unroll
        for (int j = 0; j < in_flight; j++)
            loaded[j] = quads[i + j * stride];
#pragma unroll
        for (int j = 0; j < in_flight; j++)
            sum += sum_of(loaded[j]);
    }
    for (; i < quad_count; i += stride)
        sum += sum_of(quads[i]);
    if (grid_index() < count % 4)
        sum += words[quad_count * 4 + grid_index()];

    __shared__ Sum of_warp[warps_per_block];
    sum = warp_sum(sum);
    if (threadIdx.x % warp_size == 0)
        of_warp[threadIdx.x / warp_size] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < warps_per_block; warp++)
            sum += of_warp[warp];
        // Integer addition is associative, so the order in which blocks arrive does not matter.
        atomicAdd(total, sum);
    }
}

// `blocks` is best resident_blocks(add_words).
inline void sum_words(const DeviceArray<uint32_t> &words, DeviceArray<Sum> &total, unsigned blocks)
{
    total.clear();
    add_words<<<blocks, block_size>>>(words.data(), words.size(), total.data());
    CHECK(cudaGetLastError());
}
