/* What a comparison comes to. Every format and the gate read this one. */
#pragma once

#include "compare/comparison.h"
#include "compare/kernel_changes.h"

enum verdict_kind {
    VERDICT_FAILED,
    VERDICT_REGRESSION,
    VERDICT_IMPROVEMENT,
    VERDICT_NOT_MEASURED,
    VERDICT_BUSY_MACHINE,
    VERDICT_UNCHANGED
};

struct verdict {
    enum verdict_kind kind;
    const struct comparison *comparison;
    struct kernel_changes kernels;
    /* These add up to the change in wall time. The machine's share comes last. */
    struct cause_list causes;
    const char *trouble; /* why the later build did not succeed, or NULL */
    /* How many files or kernels are past each threshold. */
    long long slower, faster, more_memory, spilling, more_registers, larger, unmeasured;
    double own_change_s; /* of the whole, less the machine's share */
    size_t adding;       /* the pairs whose own change is above zero */
    bool total_grew;
    /* Against a large gain, slower files that are a trifle are only a remark. So is more memory, if
     * no file needs more than the largest did before. */
    bool time_is_outweighed, memory_is_outweighed;
};

struct verdict verdict_of(const struct comparison *comparison);
const char *verdict_name(enum verdict_kind kind);
const char *verdict_sentence(const struct verdict *verdict);
/* "build 3f2a of ..., main at the merge base, 1a2b3c4" */
const char *verdict_baseline(const struct verdict *verdict);

/* The file that got slower by most, or NULL. */
const struct pair *verdict_worst_pair(const struct verdict *verdict);
bool verdict_spills_more(const struct verdict *verdict, const struct kernel_change *change);
bool verdict_has_more_registers(const struct verdict *verdict, const struct kernel_change *change);
bool verdict_is_larger(const struct verdict *verdict, const struct pair *pair);
/* Whether a pair's time is unknown for another reason than a failure. */
bool verdict_is_unmeasured(const struct pair *pair);
