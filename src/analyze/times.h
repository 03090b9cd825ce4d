/* Where the time and memory of a scope went. */
#pragma once

#include "base/document.h"
#include "store/scope.h"

#define TIMES_GROUPINGS "file phase arch dir"

struct ranking {
    const char *by;   /* one of TIMES_GROUPINGS */
    const char *sort; /* "total", "cpu", "memory" or a phase */
    int64_t limit;    /* UNKNOWN for all rows */
};

struct times {
    struct table *summary, *phases;
};

struct times times_read(struct db *db, const struct scope *scope);
/* "41 files, 6m 12s of compile time, CUDA 13.0.88: cicc 58%, ptxas 27%" */
const char *times_headline(const struct times *times);
struct table *times_rank(struct db *db, const struct ranking *ranking);
/* The headline, the ranking, and what a reader must know to understand it. */
void times_report(struct document *document, struct db *db, const struct scope *scope,
                  const struct ranking *ranking);
