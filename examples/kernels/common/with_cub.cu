#include "with_cub.hpp"

#include "harness.hpp"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

void cub_sum(void *scratch, size_t &scratch_bytes, const uint32_t *words, int count,
             unsigned long long *total)
{
    CHECK(cub::DeviceReduce::Sum(scratch, scratch_bytes, words, total, count));
}

void cub_scan(void *scratch, size_t &scratch_bytes, const uint32_t *words, int count,
              uint32_t *sums)
{
    CHECK(cub::DeviceScan::InclusiveSum(scratch, scratch_bytes, words, sums, count));
}
