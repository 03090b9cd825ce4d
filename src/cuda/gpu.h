/* This machine's driver and GPUs, what code they can run, and how full a kernel makes one. */
#pragma once

#include "base/list.h"

#include <stdint.h>

/* This machine's driver and GPUs, and what code they can run. */

struct gpu {
    const char *name;
    int arch; /* 90 for sm_90 */
};

struct gpu_driver {
    const char *cuda_version; /* the newest release that it supports, like "13.0"; NULL if none */
    const char *problem;      /* why there is no driver, or no GPU */
    struct {
        LIST_OF(struct gpu);
    } gpus;
};

struct gpu_driver gpu_find_driver(void);
/* Whether code like "sm_86", "sm_90a" or "compute_80" can run on a GPU, if need be by JIT. */
bool gpu_code_fits(const char *code, int gpu_arch);

/* Theoretical occupancy: the share of a multiprocessor's warps that a kernel's registers and
 * static shared memory let it fill. */

/* For kernels without launch bounds. */
enum { OCCUPANCY_ASSUMED_THREADS = 256 };

/* UNKNOWN for an architecture whose limits are not known. */
double occupancy_of(const char *arch, int64_t threads, int64_t registers, int64_t shared_bytes);
