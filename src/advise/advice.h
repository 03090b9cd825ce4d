/* One change to a build, and what the rules that look for such changes share. */
#pragma once

#include "advise/simulate.h"
#include "base/document.h"
#include "experiment/replay.h"

enum advice_group { SAME_CODE, OTHER_CODE, FOR_DEVELOPMENT };

/* A compile that shows what a change does to some of the schedule's compiles. */
struct probe {
    struct indexes units; /* The first gives the command. There are several in a unity batch. */
    struct variant variant;
};

struct probe_list {
    LIST_OF(struct probe);
};

/* What a build needs to make a change: a file of the given name, to be written where the user asks.
 */
struct advice_file {
    const char *name, *text;
};

struct advice {
    const char *id, *title, *evidence, *make, *cmake, *price;
    struct strings files;
    enum advice_group group;
    bool is_needed; /* to fit in memory, even if it saves no time */
    bool
        is_replayed; /* Its saving comes from recorded steps alone, and not from a rule of thumb. */
    bool stands_alone;    /* It is in no combination. */
    const char *replaces; /* the id of a change that has nothing left to save after this one */
    bool needs_proof;     /* It is given only once it has been tried. */
    struct schedule after;
    struct resources setup; /* zeroed if it stays */
    struct estimate estimate;

    unsigned phases; /* that it acts on; 0 for all */
    struct probe_list probes;
    bool must_try_all; /* and not only a sample of the probes */
    struct source_edits edits;
    struct {
        LIST_OF(struct advice_file);
    } written;

    /* verify.c sets these. */
    bool is_measured;
    const char *measurement, *why_dropped;
    double cpu_share, memory_share, size_share; /* after over before, in the sample */
    int identical;                              /* 1, 0 or UNKNOWN */
};

struct advisor {
    struct consent consent;
    const struct schedule *schedule;
    struct resources setup; /* of the build that each change is compared with */
    double memory_bytes;
    int gpu_arch; /* 90 for sm_90; 0 if this machine has no GPU */
    bool verifies;
    struct estimate now;
    struct {
        LIST_OF(struct advice);
    } advice;
    struct document details; /* tables that follow the advice */
};

/* Simulates `after`, which it keeps, and leaves out what saves next to nothing. */
void advice_add(struct advisor *advisor, struct advice advice, const struct schedule *after);
bool advice_is_worthwhile(const struct advisor *advisor, const struct advice *advice);
/* Adds a probe for one compile, and names its source. */
void advice_add_probe(struct advice *advice, const struct advisor *advisor, size_t unit,
                      struct variant variant);
/* The files for a sentence: "a.cu, b.cu and 3 more". */
const char *advice_names(const struct strings *files);
const char *advice_source(const struct advisor *advisor, size_t unit);
/* Whether nvcc compiled this unit as CUDA, and its steps were seen. */
bool advice_is_nvcc(const struct advisor *advisor, size_t unit);

/* Each of these runs the rules of one file. */
void advise_parallelism(struct advisor *advisor);
void advise_on_critical_path(struct advisor *advisor);
void advise_on_splitting(struct advisor *advisor);
void advise_on_architectures(struct advisor *advisor);
void advise_on_shared_ptx(struct advisor *advisor);
void advise_on_host_code(struct advisor *advisor);
void advise_on_repeated_work(struct advisor *advisor);
void advise_on_includes(struct advisor *advisor);
void advise_on_unity(struct advisor *advisor);
void advise_on_precompiling(struct advisor *advisor);
void advise_on_flags(struct advisor *advisor);
void advise_on_debug_flags(struct advisor *advisor);
void advise_on_template_values(struct advisor *advisor);
/* This one compiles, for up to about `budget_s`. */
void advise_on_inlining(struct advisor *advisor, double budget_s, progress_function *progress);

const char *unity_source(const struct advisor *advisor, const struct indexes *units);
/* Makes the advice for a unity build anew, after verify.c has taken files out of its probes. */
void unity_describe(const struct advisor *advisor, struct advice *advice);
