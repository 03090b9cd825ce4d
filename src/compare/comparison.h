/* Two builds, file by file: what changed in each, and whether its time really did. */
#pragma once

#include "analyze/snapshot.h"
#include "config/config.h"

enum difference {
    SAME_WORK,   /* every input is known and alike, so a change in time is the machine's */
    SLIGHT,      /* something may differ, but nothing that is known to cost time */
    SUBSTANTIAL, /* tools, flags, architectures, or the amount of text or code */
};

struct cause {
    const char *kind; /* architecture, flag, header, toolkit, host-compiler, instantiations, source,
                         unknown, machine */
    const char *subject, *evidence;
    double change_s;
};

struct cause_list {
    LIST_OF(struct cause);
};

struct pair {
    const struct shot *before, *after;
    struct strings added_flags, removed_flags; /* less paths and architectures */
    enum difference difference;
    int direction; /* 1 if slower past noise and thresholds, -1 if faster, else 0 */
    struct cause_list causes;
    bool memory_grew;
};

struct comparison {
    const struct snapshot *before, *after;
    const struct thresholds *thresholds;
    struct {
        LIST_OF(struct pair);
    } pairs;
    struct strings only_before, only_after; /* names */
    double only_after_s;
    double slowness; /* the machine's CPU time for the same work, after over before; at least 1 */
    struct usage total_before, total_after;
    struct table *kernels; /* those that changed; see kernel_changes.c */
    size_t identical_kernels, new_kernels, gone_kernels;
};

struct comparison comparison_make(const struct snapshot *before, const struct snapshot *after,
                                  const struct thresholds *thresholds);

/* The steps of comparison_make. */
void pairing_match(struct comparison *comparison);
void causes_find(struct pair *pair, double slowness);
/* Its subject is NULL if no header brings more than `least_bytes`. */
struct cause header_growth_find(const struct shot *light, const struct shot *heavy,
                                bool heavy_is_newer, double least_bytes);
/* What changed about a file, in a few words, whether or not it cost time. */
const char *causes_summary(const struct pair *pair);
void kernel_changes_find(struct comparison *comparison);
/* Whether either is known and they differ. */
bool texts_differ(const char *a, const char *b);
