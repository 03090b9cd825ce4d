/* This machine's driver and GPUs, and what code they can run. */
#pragma once

#include "base/list.h"

struct gpu {
    const char *name;
    int arch; /* 90 for sm_90 */
};

struct driver {
    const char *cuda_version; /* the newest release that it supports, like "13.0"; NULL if none */
    const char *problem;      /* why there is no driver, or no GPU */
    struct {
        LIST_OF(struct gpu);
    } gpus;
};

struct driver driver_find(void);
/* Whether code like "sm_86", "sm_90a" or "compute_80" can run on a GPU, if need be by JIT. */
bool driver_code_fits(const char *code, int gpu_arch);
