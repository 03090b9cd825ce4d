#include "nbody.cuh"

// A block loads each tile of positions into shared memory once, for all of its threads.
template <int Tile> __global__ void __launch_bounds__(Tile) kick(System system, float time_step)
{
    __shared__ float4 tile[Tile];
    const int i = blockIdx.x * Tile + threadIdx.x;
    const float4 me = system.positions[min(i, system.count - 1)];
    float3 pull = {0, 0, 0};
    for (int start = 0; start < system.count; start += Tile) {
        const int j = start + threadIdx.x;
        tile[threadIdx.x] = j < system.count ? system.positions[j] : make_float4(0, 0, 0, 0);
        __syncthreads();
#pragma unroll 32
        for (const float4 &other : tile) {
            const float3 d = {other.x - me.x, other.y - me.y, other.z - me.z};
            const float inverse = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + softening_squared);
            const float strength = other.w * inverse * inverse * inverse;
            pull = {pull.x + d.x * strength, pull.y + d.y * strength, pull.z + d.z * strength};
        }
        __syncthreads();
    }
    if (i < system.count) {
        float4 &v = system.velocities[i];
        v = {v.x + pull.x * time_step, v.y + pull.y * time_step, v.z + pull.z * time_step, 0};
    }
}

__global__ void drift(System system, float time_step)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < system.count) {
        float4 &p = system.positions[i];
        const float4 v = system.velocities[i];
        p = {p.x + v.x * time_step, p.y + v.y * time_step, p.z + v.z * time_step, p.w};
    }
}

cudaError_t advance(System system, float time_step)
{
    const auto blocks = [&](int threads) { return (system.count + threads - 1) / threads; };
    drift<<<blocks(256), 256>>>(system, time_step / 2);
    // Small tiles spread a small system over more multiprocessors.
    if (system.count < 32768)
        kick<64><<<blocks(64), 64>>>(system, time_step);
    else
        kick<256><<<blocks(256), 256>>>(system, time_step);
    drift<<<blocks(256), 256>>>(system, time_step / 2);
    return cudaGetLastError();
}
