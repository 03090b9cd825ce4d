/* Finds the real nvcc, which is never this program, however that is linked or copied. */
#pragma once

#include "base/list.h"

#include <stdbool.h>

struct nvcc_choice {
    const char *path;   /* NULL if there is none */
    const char *reason; /* what chose it, or why there is none */
};

/* With `path_first`, PATH counts before NVCC_TRACE_NVCC. */
struct nvcc_choice find_nvcc(bool path_first);
/* CMake keeps the compiler that it was configured with, whatever PATH says later. If that compiler
 * is this program, and `arguments` are of such a build, this is the nvcc that stood behind it then.
 */
const char *find_nvcc_of_cmake(const struct strings *arguments);
/* A script or a cache named nvcc may come back to us. This keeps our children from choosing it
 * again. */
void find_nvcc_mark_entered(const char *path);
bool find_nvcc_is_us(const char *path);
