/* The resources of the kernels in a scope. */
#pragma once

#include "base/document.h"
#include "model/scope.h"

enum kernel_sort {
    SORT_SPILLS,
    SORT_REGISTERS,
    SORT_STACK,
    SORT_SHARED,
    SORT_CODE,
    SORT_OCCUPANCY
};
extern const struct names kernel_sort_names;

/* With `each`, a template's instantiations get a row each. */
void kernels_report(struct document *document, const struct scope *scope, enum kernel_sort sort,
                    int64_t limit, bool each);
