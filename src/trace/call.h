/* Runs and records one compiler call. */
#pragma once

#include "trace/invocation.h"

/* Ends as the compiler did. */
_Noreturn void trace_call(const struct invocation *call);
/* Whether NVCC_TRACE_DISABLE asks us to stay out of the way. */
bool trace_is_disabled(void);

/* The problem of a call whose run had ended before it. */
#define PROBLEM_LEFT_OVER "left-over"
