/* Compile time, registers, spills and run time of every kernel in every setup, in one table. */
#pragma once

#include "compare/run_times.h"
#include "validate/setup.h"

/* The columns for people: of several setups, and of one alone. */
#define SCORES_COMPARED                                                                          \
    "kernel,build,compile_cpu_s=compile,compile_change=change,registers=regs,spill_store_bytes=" \
    "spills,run,run_change=change"
#define SCORES_ALONE                                                                       \
    "kernel,compile_cpu_s=compile,registers=regs,spill_store_bytes=spills,run,speed=rate," \
    "baseline_share=share,baseline=of"

/* One kernel's "run" or "compile" in a setup, against that setup's base. */
struct score_change {
    const struct setup *setup;
    const char *what, *kernel;
    struct change change;
};

struct scores {
    struct table *rows; /* A program's compile stands in the row of its first measurement. */
    LIST_OF(struct score_change);
};

struct scores *scores_collect(const struct validation *plan, const struct setup_list *setups);
/* How a setup compares with its base, in a sentence. */
const char *scores_sum_up(const struct scores *scores, const struct setup *setup);
