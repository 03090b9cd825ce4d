/* The answers of `size`: what makes some files big, and why they changed. */
#pragma once

#include "base/document.h"
#include "size/rows.h"

struct size_request {
    enum size_grouping grouping;
    bool is_overview; /* No grouping was asked for, so people get a little of everything. */
    int64_t limit;    /* UNKNOWN for all rows */
};

void size_report(struct document *document, const struct inventory *inventory,
                 const struct size_request *request);
void size_compare(struct document *document, const struct inventory *before,
                  const struct inventory *after, const struct size_request *request);
