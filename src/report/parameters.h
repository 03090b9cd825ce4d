/* What the values of a template's parameters cost, and what fixing each to one value would save. */
#pragma once

#include "base/document.h"
#include "model/rollup.h"

struct template_parameter {
    const char *name; /* from the source, if that is at hand; else like "#2" */
    size_t position;
    struct rollup *values; /* the slowest first */
    double whole_s;        /* of the template */
    const char *macro;     /* of the project, that fixes it; may be NULL */
    /* The value that it would be fixed to: the macro's, or else the slowest. */
    const struct rollup *kept;
};

struct template_parameters {
    LIST_OF(struct template_parameter);
};

/* Those that take more than one value. `template` is from a rollup by TEMPLATES_IN_FULL. */
struct template_parameters template_parameters(const struct rollup *template);
/* "ncols takes 8 values; the three largest are 60% of the time (...)." */
const char *template_describe_parameter(const struct template_parameter *parameter);
/* The same with what fixing it saves. */
const char *template_describe_fixing(const struct template_parameter *parameter);
void parameters_report(struct document *document, const struct rollup *template);
