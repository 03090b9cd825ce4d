/* Measures how much of a CUDA object's host code is there for the sake of its kernels. */
#pragma once

#include "base/text.h"

#include <stdint.h>

/* The bytes of the functions that launch or register a kernel, and of the host code of Thrust and
 * CUB, which does little else. UNKNOWN unless `object` is ELF. */
int64_t launch_code_bytes(struct bytes object);
