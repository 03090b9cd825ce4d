/* How a kernel's mix of instructions changed, through the toolkit's disassembler. */
#pragma once

#include "base/document.h"
#include "experiment/replay.h"
#include "experiment/trust.h"

struct sass_choice {
    const char *name; /* NULL if the two do not share such a kernel */
    const struct measurement *units[2];
    const struct kernel *kernels[2];
};

/* Of the kernels called `kernel`, or with that in their name, the one that changed most. */
struct sass_choice sass_choose(const struct measurement *before, const struct measurement *after,
                               const char *kernel);
/* An object that is gone is compiled again. Returns NULL, or why it could not be done. */
const char *sass_report(struct document *document, const struct sass_choice *choice,
                        const struct consent *consent, int64_t limit, progress_function *progress);
