/* The cores and memory that this process may use, within the limits of its cgroup and of those
 * above it. */
#pragma once

#include <stdint.h>

int limits_cores(void);
int64_t limits_memory_bytes(void);
/* What the machine could give without swapping; negative if it does not say. */
int64_t limits_available_bytes(void);
/* The same, within what the cgroups have left. */
int64_t limits_free_bytes(void);
