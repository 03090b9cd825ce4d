/* How the run times that `validate` stored changed between two builds. */
#pragma once

#include "base/document.h"
#include "model/build.h"
#include "model/timings.h"

/* The median, for people: "0.352ms". */
const char *run_time_text(const struct run_time *time);

struct change {
    double ratio;     /* after over before; UNKNOWN if either has no samples */
    int direction;    /* 1 if it grew past the noise, -1 if it shrank, else 0 */
    const char *text; /* "+12%", "x27.3", or "~-1%" within the noise; NULL if unknown */
};

/* Noise is what the samples' own spread could give, and any change under `least_share`. */
struct change change_between(const struct samples *before, const struct samples *after,
                             double least_share);

const char *change_word(struct change change);

struct run_comparison {
    const char *sentence; /* NULL unless both builds were run */
    const char *remark;   /* may be NULL */
    struct table *rows;
    long long slower, faster, failed;
};

/* Also adds a row of what, before and after to `differences` for another GPU, driver or clock. */
struct run_comparison run_times_compare(const struct recorded_build *before,
                                        const struct recorded_build *after,
                                        struct table *differences);
void run_times_report(struct document *document, const struct run_comparison *runs);
