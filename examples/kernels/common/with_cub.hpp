// CUB's sum and scan, as baselines. They have a file of their own, so that CUB's compile time and
// registers are not counted with the kernels that it is compared to.
#pragma once

#include <cstddef>
#include <cstdint>

// As in CUB, a call without `scratch` only sets `scratch_bytes`.
void cub_sum(void *scratch, size_t &scratch_bytes, const uint32_t *words, int count,
             unsigned long long *total);
void cub_scan(void *scratch, size_t &scratch_bytes, const uint32_t *words, int count,
              uint32_t *sums);
