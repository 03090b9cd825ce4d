/* Makefiles hand $(CC) C files and gcc's options, which nvcc refuses. Those calls go to the host
 * compiler. */
#pragma once

#include "trace/invocation.h"

/* True if the call has no CUDA source, no option that only nvcc knows, and nvcc refuses it. */
bool host_call_is_needed(const struct invocation *nvcc, const struct strings *arguments);
/* The host compiler and its arguments. */
struct strings host_call_words(const struct invocation *nvcc, const struct strings *arguments);
