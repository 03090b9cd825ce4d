/* One piece of advice: a change, the work that it aims at, and what trying it showed. */
#pragma once

#include "advise/simulate.h"
#include "base/document.h"
#include "experiment/recipe.h"

enum advice_kind {
    ADVICE_PARALLELISM,
    ADVICE_MEMORY_GUARD,
    ADVICE_CACHE,
    ADVICE_UNITY,
    ADVICE_UNUSED_INCLUDE,
    ADVICE_HEAVY_HEADER,
    ADVICE_HOST_OPT,
    ADVICE_COMPRESSION,
    ADVICE_THRUST_OFFSETS,
    ADVICE_FEATURE_MACROS,
    ADVICE_DEBUG_FLAG,
    ADVICE_NOINLINE,
    ADVICE_ONE_ARCHITECTURE,
    ADVICE_FAST_COMPILE,
    ADVICE_CHEAPER_CALL,
    ADVICE_INLINE_FUNCTION,
    ADVICE_REPEATED_KERNEL,
    ADVICE_MOVE_HOST_CODE,
    ADVICE_KIND_COUNT
};

/* What a piece of advice claims. Nothing is claimed for the last two. */
enum advice_group {
    GROUP_SAME_BINARY,
    GROUP_SAME_BEHAVIOUR,
    GROUP_TRADE,
    GROUP_BY_HAND,  /* Its change only takes the code out, to measure what that costs. */
    GROUP_UNPROVEN, /* proof.h moves it to one of the first two. */
    GROUP_COUNT
};

struct advice_traits {
    const char *id;
    enum advice_group group;
    unsigned phases;         /* that it shortens; 0 if it changes only the schedule */
    bool is_for_development; /* Its price rules it out for a release. */
};

extern const struct advice_traits advice_kinds[ADVICE_KIND_COUNT];

/* One compile after the change, made of one or more of the schedule's. */
struct piece {
    struct indexes units;
    double aim_s;  /* the recorded work that the change could remove */
    double kept_s; /* more of it, which goes in a trial but would stay */
};

struct pieces {
    LIST_OF(struct piece);
};

struct advice {
    enum advice_kind kind;
    enum advice_group group;
    const char *title, *evidence;
    const char *price;       /* A trade's follows its title, after "but". */
    const char *instruction; /* where that is not the change as it is written */
    struct change change;    /* Unless `is_for_all`, its targets follow from the pieces. */
    bool is_for_all;
    struct pieces pieces;
    const char *lost_include; /* the lines that give a source back what the edits took from it */
    bool is_needed;           /* to fit in memory, even if it saves no time */
    struct resources setup;   /* zeroed if it stays */

    /* The seconds that were saved in each phase, for each second that was aimed at. */
    double yields[PHASE_COUNT];
    bool is_measured;
    size_t sampled_files;
    const char *measurement, *proof, *why_dropped;
    double cpu_share, memory_share, size_share; /* after over before, in the sample */
    bool keeps_kernels;                         /* in the sample */
    bool lacks_time; /* Some of it could not be proven within the budget. */

    struct estimate estimate;
};

struct advisor {
    struct consent consent;
    const struct schedule *schedule;
    struct resources setup; /* of the build that each change is compared with */
    double memory_bytes;
    int gpu_arch; /* 90 for sm_90; 0 if this machine has no GPU */
    struct estimate now;
    struct {
        LIST_OF(struct advice);
    } advice;
    struct document details; /* tables that follow the advice */
};

/* Each of these leaves out what saves next to nothing. The second is for advice whose schedule is
 * known from the record alone. */
void advice_add(struct advisor *advisor, struct advice advice);
void advice_add_replayed(struct advisor *advisor, struct advice advice,
                         const struct schedule *after);
bool advice_is_worthwhile(const struct advisor *advisor, const struct advice *advice);
void advice_aim_at(struct advice *advice, size_t unit, double aim_s);
/* Shortens `schedule` by what was measured, or else by all that the advice aims at. */
void advice_apply(const struct advisor *advisor, const struct advice *advice,
                  struct schedule *schedule);
/* Brings the targets and the estimate up to date with the pieces and the yields. */
void advice_settle(const struct advisor *advisor, struct advice *advice);
/* Whether it has a change that can be compiled. */
bool advice_can_be_tried(const struct advice *advice);
double advice_aim_s(const struct advice *advice);
double advice_piece_s(const struct advisor *advisor, const struct piece *piece, unsigned phases);
/* The sources that it acts on, and the same for a sentence: "a.cu, b.cu and 3 more". */
struct strings advice_files(const struct advisor *advisor, const struct advice *advice);
const char *advice_names(const struct advisor *advisor, const struct advice *advice);
/* Whether nvcc compiled this unit as CUDA, and its steps were seen. */
bool advice_is_nvcc(const struct advisor *advisor, size_t unit);
enum build_system advice_system(const struct advisor *advisor);

/* Each of these runs the rules of one file. */
void advise_on_scheduling(struct advisor *advisor);
void advise_on_critical_path(struct advisor *advisor);
void advise_on_architectures(struct advisor *advisor);
void advise_on_includes(struct advisor *advisor);
void advise_on_unity(struct advisor *advisor);
void advise_on_flags(struct advisor *advisor);
void advise_on_origins(struct advisor *advisor);
/* This one compiles, for up to about `budget_s`. */
void advise_on_inlining(struct advisor *advisor, double budget_s, progress_function *progress);

/* The edit that puts an advice's `lost_include` into a source. */
struct source_edit includes_restoring(const struct advice *advice, const struct measurement *unit);
/* What a batch of these compiles need not read again. */
double unity_aim_s(const struct advisor *advisor, const struct indexes *units);
