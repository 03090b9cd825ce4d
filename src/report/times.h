/* Where the time and memory of a scope went, by any dimensions. */
#pragma once

#include "base/document.h"
#include "model/costs.h"

struct times {
    const struct scope *scope;
    struct rollup *costs;
    int64_t sources, links, failed, interrupted, cached, maybe_cached;
    struct strings toolkits;
};

struct times times_read(const struct scope *scope, struct grouping grouping);
/* "41 files, 6m 12s of compile time, CUDA 13.0.88: cicc 58%, ptxas 27%" */
const char *times_headline(const struct times *times);
/* For times that were read by file. `limit` may be UNKNOWN. */
struct table *times_of_files(const struct times *times, int64_t limit);
/* The headline, the ranking, and what a reader must know to understand it. */
void times_report(struct document *document, const struct times *times, enum measure sort,
                  int64_t limit);
