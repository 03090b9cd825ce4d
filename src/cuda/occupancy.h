/* Theoretical occupancy: the share of a multiprocessor's warps that a kernel's registers and
 * static shared memory let it fill. */
#pragma once

#include <stdint.h>

/* For kernels without launch bounds. */
enum { OCCUPANCY_ASSUMED_THREADS = 256 };

/* UNKNOWN for an architecture whose limits are not known. */
double occupancy_of(const char *arch, int64_t threads, int64_t registers, int64_t shared_bytes);
