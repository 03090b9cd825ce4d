/* Two scopes, file by file: what changed in each, and whether its time really did. */
#pragma once

#include "compare/pair.h"
#include "config/config.h"

struct comparison {
    const struct scope *before, *after; /* Each has a build. */
    const char *reason;                 /* why `before` is the baseline; may be NULL */
    const struct thresholds *thresholds;
    /* A trend may charge a step to several commits. A baseline stands for its own commit alone. */
    bool spans_commits;
    struct pair_list pairs;
    double margin;                      /* as noise_judge gives it */
    size_t counts[PAIR_ONLY_AFTER + 1]; /* of each kind */
    struct usage sum_before, sum_after; /* over the timed, new and removed pairs */
    /* The targets of a state that were not built again since the baseline are no pairs. */
    size_t not_rebuilt;
    double not_rebuilt_s;
    struct match_list matches; /* for comparison.c alone */
};

/* `comparison` is zeroed, or an earlier one whose memory is to be used again. */
void comparison_make(struct comparison *comparison, const struct scope *before,
                     const struct scope *after, const struct thresholds *thresholds);
/* Keeps the pairs that match one of these patterns of scope_patterns, if there are any. */
void comparison_narrow(struct comparison *comparison, const struct strings *patterns);
/* Whether the two sides have any target in common. */
bool comparison_has_common(const struct comparison *comparison);
/* The part of a pair's change in time that is the build's own, and not the machine's. */
double comparison_own_change_s(const struct pair *pair);
