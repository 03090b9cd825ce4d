// The runtime's calls, and stand-ins for CUB.
#include "cuda_runtime.hpp"

#include "common/with_cub.hpp"

#include <chrono>
#include <map>
#include <numeric>

struct Event {
    int device;
    std::chrono::steady_clock::time_point time;
};

namespace
{

struct Allocation {
    size_t bytes;
    int device;
};

constexpr int host = -1;
int current_device;
std::map<uintptr_t, Allocation> allocations;

int owner_of(const void *memory)
{
    auto after = allocations.upper_bound(uintptr_t(memory));
    if (after == allocations.begin())
        return host;
    auto [start, allocation] = *--after;
    return uintptr_t(memory) < start + allocation.bytes ? allocation.device : host;
}

cudaError_t succeed_if(bool is_valid)
{
    return is_valid ? cudaSuccess : cudaErrorInvalidValue;
}

} // namespace

const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaErrorNoDevice ? "no device" : "invalid argument";
}

cudaError_t cudaGetLastError()
{
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize()
{
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    const char *given = std::getenv("EMULATED_GPUS");
    *count = given ? std::atoi(given) : 3;
    return *count ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDevice(int *device)
{
    *device = current_device;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    int count;
    cudaGetDeviceCount(&count);
    current_device = device;
    return succeed_if(device < count);
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int)
{
    *properties = {"an \"emulator\""};
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr, int)
{
    *value = 3;
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    *event = new Event{current_device, {}};
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event)
{
    event->time = std::chrono::steady_clock::now();
    return succeed_if(event->device == current_device);
}

cudaError_t cudaEventSynchronize(cudaEvent_t)
{
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    *milliseconds = std::chrono::duration<float, std::milli>(end->time - start->time).count();
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    delete event;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **memory, size_t bytes)
{
    if (posix_memalign(memory, 256, bytes))
        return cudaErrorInvalidValue;
    std::memset(*memory, 0xa5, bytes);
    allocations[uintptr_t(*memory)] = {bytes, current_device};
    return cudaSuccess;
}

cudaError_t cudaFree(void *memory)
{
    bool is_own = owner_of(memory) == current_device;
    allocations.erase(uintptr_t(memory));
    std::free(memory);
    return succeed_if(is_own);
}

cudaError_t cudaMemsetAsync(void *memory, int byte, size_t bytes)
{
    std::memset(memory, byte, bytes);
    return succeed_if(owner_of(memory) == current_device);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind)
{
    std::memcpy(to, from, bytes);
    return succeed_if(owner_of(to) == (kind == cudaMemcpyDeviceToHost ? host : current_device) &&
                      owner_of(from) == (kind == cudaMemcpyHostToDevice ? host : current_device));
}

cudaError_t cudaFreeHost(void *memory)
{
    std::free(memory);
    return cudaSuccess;
}

void cub_sum(void *scratch, size_t &scratch_bytes, const uint32_t *words, int count,
             unsigned long long *total)
{
    scratch_bytes = 1;
    if (scratch)
        *total = std::accumulate(words, words + count, 0ULL);
}

void cub_scan(void *scratch, size_t &scratch_bytes, const uint32_t *words, int count,
              uint32_t *sums)
{
    scratch_bytes = 1;
    if (scratch)
        std::partial_sum(words, words + count, sums);
}
