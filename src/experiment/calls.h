/* The project's calls into Thrust, CUB and CUTLASS: what each costs to instantiate, and which
 * kernels it makes. */
#pragma once

#include "base/document.h"
#include "experiment/time_trace.h"

/* For time_trace_read: the library's templates among `kernels`, which is a rollup by kernel. */
struct strings calls_kernel_families(const struct rollup *kernels);
void calls_report(struct document *document, const struct measurement *unit,
                  const struct rollup *kernels, const struct time_trace *trace, int64_t limit);
