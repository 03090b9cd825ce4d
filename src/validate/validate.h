/* Proves a toolkit, a GPU and the tracer together, on the reference kernels. */
#pragma once

#include "base/document.h"
#include "validate/plan.h"

struct validation_result {
    bool failed;             /* a check, a build or a run did */
    const char *store_error; /* NULL if the builds were stored */
};

/* Carries out the plan, and stores its builds in `database`. */
struct validation_result validate_report(struct document *document, const struct validation *plan,
                                         const char *database);
