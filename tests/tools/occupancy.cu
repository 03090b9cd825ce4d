// Reads lines of "ARCH THREADS REGISTERS SHARED OCCUPANCY", and fails where cuda_occupancy.h
// disagrees. That header knows allocation units and block limits; the sizes here are the
// programming guide's.
#include <cmath>
#include <cstdio>
#include <cuda_occupancy.h>

static cudaOccDeviceProp device_of(int arch)
{
    const bool large = arch == 80 || arch == 90 || arch == 100 || arch == 103;
    const int shared_kib = arch == 75                 ? 64
                           : arch == 80 || arch == 87 ? 164
                           : large || arch == 110     ? 228
                                                      : 100;
    cudaOccDeviceProp device;
    device.computeMajor = arch / 10;
    device.computeMinor = arch % 10;
    device.maxThreadsPerBlock = 1024;
    device.maxThreadsPerMultiprocessor = arch == 75 ? 1024 : large ? 2048 : 1536;
    device.regsPerBlock = device.regsPerMultiprocessor = 65536;
    device.warpSize = 32;
    device.numSms = 1;
    device.sharedMemPerBlock = device.sharedMemPerBlockOptin = 48 * 1024;
    device.sharedMemPerMultiprocessor = shared_kib * 1024;
    device.reservedSharedMemPerBlock = arch >= 80 ? 1024 : 0;
    return device;
}

int main()
{
    int arch, threads, faults = 0;
    double ours;
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = 1024;
    while (std::scanf("%d %d %d %zu %lf", &arch, &threads, &kernel.numRegs, &kernel.sharedSizeBytes,
                      &ours) == 5) {
        const cudaOccDeviceProp device = device_of(arch);
        const cudaOccDeviceState state;
        cudaOccResult result = {};
        cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, 0);
        const double theirs = 1.0 * result.activeBlocksPerMultiprocessor * threads /
                              device.maxThreadsPerMultiprocessor;
        if (std::fabs(ours - theirs) > 1e-4)
            faults += std::printf("sm_%d, %d threads, %d registers: %f, not %f\n", arch, threads,
                                  kernel.numRegs, ours, theirs) > 0;
    }
    return faults > 0;
}
