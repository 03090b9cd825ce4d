/* The run times that `validate` stored with a build, and how they changed between two. */
#pragma once

#include "analyze/snapshot.h"
#include "base/document.h"
#include "base/statistics.h"

/* One measurement of one program, over all rounds. */
struct run_time {
    const char *workload, *name, *rate_unit;
    bool passed;
    struct samples seconds, rates;
};

struct run_time_list {
    LIST_OF(struct run_time);
};

struct run_time_list run_times_read(struct db *db, const char *build_id);
const struct run_time *run_times_find(const struct run_time_list *times, const char *workload,
                                      const char *name);
/* The median, for people: "0.352ms". */
const char *run_time_text(const struct run_time *time);
/* One row: gpu, driver, sm_mhz, memory_mhz. All are NULL if nothing was run. */
struct table *run_times_conditions(struct db *db, const char *build_id);

struct change {
    double ratio;     /* after over before; UNKNOWN if either has no samples */
    int direction;    /* 1 if it grew past the noise, -1 if it shrank, else 0 */
    const char *text; /* "+12%", "x27.3", or "~-1%" within the noise; NULL if unknown */
};

/* Noise is what the samples' own spread could give, and any change under `least_share`. */
struct change change_between(const struct samples *before, const struct samples *after,
                             double least_share);

struct run_comparison {
    const char *sentence; /* NULL unless both builds were run */
    const char *remark;   /* may be NULL */
    struct table *rows;
    long long slower, faster, failed;
};

/* Also adds a row of what, before and after to `differences` for another GPU, driver or clock. */
struct run_comparison run_times_compare(const struct snapshot *before, const struct snapshot *after,
                                        struct table *differences);
void run_times_report(struct document *document, const struct run_comparison *runs);
