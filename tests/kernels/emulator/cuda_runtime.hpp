// As much of CUDA as examples/kernels uses, on the CPU, so that the kernels' logic and their checks
// can be tested without a GPU. It says nothing of speed, of a GPU's memory model, or of nvcc.
//
// A CUDA thread is a coroutine, and a block is a host thread. A warp runs ahead as far as the
// barriers let it, so that a missing one gives a wrong result.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>

#define CUDART_VERSION 13000
#define __host__
#define __device__
#define __global__
#define __shared__ static thread_local
#define __launch_bounds__(...)

struct dim3 {
    unsigned x, y;
    dim3(unsigned x = 1, unsigned y = 1) : x(x), y(y)
    {
    }
};
struct alignas(8) uint2 {
    unsigned x, y;
};
struct alignas(16) uint4 {
    unsigned x, y, z, w;
};
struct float3 {
    float x, y, z;
};
struct alignas(16) float4 {
    float x, y, z, w;
};

extern thread_local dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace emulator
{
void run_grid(dim3 grid, dim3 block, const std::function<void()> &thread);
// Waits for the whole warp. Returns every lane's value.
const uint64_t *exchange(uint64_t value);
void block_barrier();

// The build turns kernel<<<grid, block>>>(...) into launch(kernel, grid, block)(...).
template <typename... Parameters> auto launch(void (*kernel)(Parameters...), dim3 grid, dim3 block)
{
    return [=](Parameters... values) { run_grid(grid, block, [&] { kernel(values...); }); };
}

template <typename T> T from_lane(T value, unsigned lane)
{
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    std::memcpy(&value, &exchange(bits)[lane < 32 ? lane : threadIdx.x % 32], sizeof value);
    return value;
}

template <typename T, typename Change> T update(T *at, Change change)
{
    T old, next;
    __atomic_load(at, &old, __ATOMIC_RELAXED);
    do
        next = change(old);
    while (!__atomic_compare_exchange(at, &old, &next, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return old;
}
} // namespace emulator

#define __syncthreads() emulator::block_barrier()
#define __shfl_sync(mask, value, lane) emulator::from_lane(value, lane)
#define __shfl_up_sync(mask, value, by) emulator::from_lane(value, threadIdx.x % 32 - (by))
#define __shfl_down_sync(mask, value, by) emulator::from_lane(value, threadIdx.x % 32 + (by))
#define __shfl_xor_sync(mask, value, by) emulator::from_lane(value, threadIdx.x % 32 ^ (by))
#define __any_sync(mask, vote) (__ballot_sync(mask, vote) != 0)
#define __ffs __builtin_ffs
unsigned __ballot_sync(unsigned mask, bool vote);
unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors);
void sincospif(float turns, float *sine, float *cosine);
using std::max;
using std::min;

template <typename T> T atomicAdd(T *at, T value)
{
    return emulator::update(at, [&](T old) { return old + value; });
}

template <typename T> T atomicMax(T *at, T value)
{
    return emulator::update(at, [&](T old) { return std::max(old, value); });
}

enum cudaError_t {
    cudaSuccess,
    cudaErrorInvalidValue,
    cudaErrorNoDevice,
    cudaErrorInsufficientDriver,
    cudaErrorStubLibrary,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount };
struct cudaDeviceProp {
    char name[256];
};
using cudaEvent_t = struct Event *;

const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaDeviceSynchronize();
// EMULATED_GPUS sets the count; by default it is 3.
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device);
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device);
cudaError_t cudaEventCreate(cudaEvent_t *event);
cudaError_t cudaEventRecord(cudaEvent_t event);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end);
cudaError_t cudaEventDestroy(cudaEvent_t event);
// Device memory is only accepted where the call says so, and while its own device is current.
cudaError_t cudaMalloc(void **memory, size_t bytes);
cudaError_t cudaFree(void *memory);
cudaError_t cudaMemsetAsync(void *memory, int byte, size_t bytes);
cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind);
cudaError_t cudaFreeHost(void *memory);
#define cudaMemcpyAsync cudaMemcpy

template <typename T> cudaError_t cudaMalloc(T **memory, size_t bytes)
{
    return cudaMalloc(reinterpret_cast<void **>(memory), bytes);
}

template <typename T> cudaError_t cudaMallocHost(T **memory, size_t bytes)
{
    *memory = static_cast<T *>(std::malloc(bytes));
    return *memory ? cudaSuccess : cudaErrorInvalidValue;
}

template <typename Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Kernel, int, size_t)
{
    *blocks = 1;
    return cudaSuccess;
}
