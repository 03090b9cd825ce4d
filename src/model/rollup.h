/* Sums of costs, grouped by any list of dimensions. Every table of time or size is a view of one of
 * these, or of the difference between two. costs.h gives the costs of recorded compiles. */
#pragma once

#include "base/hash.h"
#include "base/names.h"
#include "cuda/origin.h"
#include "cuda/phase.h"
#include "model/target.h"

enum dimension {
    BY_DIR,
    BY_FILE,
    BY_ARCH,
    BY_PHASE,
    BY_TEMPLATE,
    BY_KERNEL,
    BY_HEADER,
    BY_ORIGIN,
    BY_KIND, /* The kind of work or of bytes. A view may also give it labels of its own. */
    DIMENSION_COUNT
};

/* What rows are ranked by. MEASURE_PHASE + PHASE_CICC stands for the time in cicc. */
enum measure {
    MEASURE_SECONDS,
    MEASURE_WALL,
    MEASURE_CPU,
    MEASURE_MEMORY,
    MEASURE_CODE,
    MEASURE_TEXT,
    MEASURE_SHIPPED,
    MEASURE_PHASE,
};

struct dimension_traits {
    const char *name;
    const char *unnamed; /* stands for the costs that have no label of this dimension */
    enum measure size;   /* what the size of such a row is */
    bool overlaps;       /* One row can be part of another, so they do not add up. */
};

extern const struct dimension_traits dimensions[DIMENSION_COUNT];
extern const struct names dimension_names;

struct grouping {
    enum dimension by[DIMENSION_COUNT]; /* the outermost first */
    size_t count;
};

#define GROUPED(...) ((struct grouping){{__VA_ARGS__}, COUNT_OF(((enum dimension[]){__VA_ARGS__}))})
#define UNGROUPED ((struct grouping){0})

bool grouping_has(const struct grouping *grouping, enum dimension dimension);

/* Labels with equal keys are one row. */
struct label {
    const char *name;
    uint64_t key;
};

/* For NULL, no label. */
struct label label_of(const char *name);

struct tally {
    struct usage usage; /* Times are summed, and the memory is the greatest. */
    int64_t count;
};

/* All UNKNOWN if nothing was added. */
struct usage tally_usage(const struct tally *tally);

struct sums {
    /* Its part of the time that passed. Steps that ran side by side share theirs, so the seconds of
     * any grouping add up to the compile time. */
    double seconds;
    struct tally wholes, steps; /* of whole compiles and links, and of their steps as measured */
    int64_t code_bytes, ptx_bytes, text_bytes;
    int64_t shipped_bytes, device_bytes;
    int64_t unpacked_bytes; /* UNKNOWN if that of any part is */
    int64_t count;          /* of whatever the view counts, such as copies */
    int64_t registers;      /* the most */
    uint64_t digest;        /* of the machine code; 0 without any */
};

/* Where a cost is from. Each part may be NULL. */
struct cost_source {
    const struct target *target;
    const struct measurement *unit;
    const void *item; /* for the view that made the cost */
    bool is_kernel, is_system;
    enum origin_kind origin;
};

struct cost {
    struct label labels[DIMENSION_COUNT];
    enum phase phase; /* of its steps, if it has any */
    struct cost_source from;
    struct sums sums;
};

struct phase_sums {
    struct tally of[PHASE_COUNT];
    double seconds[PHASE_COUNT];
};

/* One row, or at the root all of them. */
struct rollup {
    LIST_OF(struct rollup *); /* the rows within it */
    struct rollup *unnamed;   /* the costs that are in none of those; may be NULL */
    struct label label;
    struct cost_source first;
    struct sums sums;
    struct phase_sums *phases;  /* never NULL */
    size_t position;            /* how many of its parent's rows came before it */
    int64_t sources, instances; /* how many files, and how many different kernels */

    /* The rest is for rollup.c alone. */
    struct rollup_index *index;
    struct rollup *last;
    const void *last_source;
    uint64_t last_instance;
};

struct rollup *rollup_new(struct grouping grouping);
const struct grouping *rollup_grouping(const struct rollup *rollup);
/* The costs of one file must follow each other. Returns the innermost row that got it. */
struct rollup *rollup_add(struct rollup *root, const struct cost *cost);
/* For a rollup of one dimension: adds to the row of that name. */
struct rollup *rollup_add_to(struct rollup *root, const char *name, struct sums sums);
/* Adds all that a row of another rollup holds, under the labels of `as`. */
void rollup_add_row(struct rollup *root, const struct rollup *row, struct cost as);
/* The row within `parent`, or else one that is all zeros and has no name. */
const struct rollup *rollup_find(const struct rollup *parent, struct label label);

/* That of its whole compiles and links, or for a part of those, that of its steps. */
struct usage rollup_usage(const struct rollup *row);

struct largest_rows {
    LIST_OF(struct rollup *);
    size_t others;
    struct rollup *rest; /* the sum of the others; NULL if there are none */
};

/* Sorts the rows within `parent`, and keeps the first. `limit` may be UNKNOWN. */
struct largest_rows rollup_largest(struct rollup *parent, enum measure measure, int64_t limit);

struct row_change {
    struct label label;
    const struct rollup *before, *after; /* as rollup_find gives them */
    double change;
};

struct row_changes {
    LIST_OF(struct row_change);
};

/* One for each row of either side, the largest change in either direction first. */
struct row_changes rollup_subtract(const struct rollup *before, const struct rollup *after,
                                   enum measure measure);
