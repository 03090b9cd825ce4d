/* The flags in effect, read from what each step was really given. */
#pragma once

#include "cuda/phase.h"

/* UNKNOWN or NULL until the step that decides it has been seen. */
struct effective_flags {
    int device_debug, lineinfo, fast_math, maxrregcount, relocatable;
    int host_debug, ndebug;
    const char *host_opt, *ptxas_opt, *fast_compile;
    struct strings archs; /* the embedded code, in order */
};

struct effective_flags flags_unknown(void);
void flags_read_step(struct effective_flags *flags, enum phase phase,
                     const struct strings *arguments);
/* Like "13.0.88", if the step's macros tell it; else NULL. */
const char *flags_toolkit_version(const struct strings *arguments);
