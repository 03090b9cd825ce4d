/* The machine that a call runs on: its cores, memory and load, and the parts of its environment
 * that may be stored. */
#pragma once

#include "store/record.h"

#include <stdint.h>

/* The cores and memory that this process may use, within the limits of its cgroup and of those
 * above it. */

int limits_cores(void);
int64_t limits_memory_bytes(void);
/* The same, within what the cgroups have left. */
int64_t limits_free_bytes(void);

/* The machine that a call runs on, and the parts of its environment that may be stored. */

#define BUILD_VARIABLES                                                                    \
    "PATH LD_LIBRARY_PATH LIBRARY_PATH CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH CUDA_HOME " \
    "CUDA_PATH NVCC_CCBIN NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS PTXAS_FLAGS CUDAFE_FLAGS "  \
    "NVVM_FLAGS NVLINK_FLAGS OCG_FLAGS"

const char *machine_name(void);
struct machine_load machine_load(void);
/* JSON objects of a fixed list of variables: those that steer compilers, those that name a CI job.
 */
const char *machine_build_variables(void);
const char *machine_ci_variables(void);
