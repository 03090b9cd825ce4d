/* Runs a model as a build tool would. docs/faster.md states the assumptions. */
#pragma once

#include "advise/model.h"

struct setup {
    int cores, jobs;
    int threads;        /* for every nvcc call; 0 for each one's own */
    double guard_bytes; /* 0 without the memory guard */
};

struct outcome {
    double wall_s, cpu_s;
    double peak_bytes; /* expected */
    double most_bytes; /* with every step at its peak from start to end */
};

struct outcome simulate(const struct model *model, struct setup setup);

struct stretch {
    double start_s, end_s;
};

/* When each task would run with cores and jobs to spare. */
struct stretch *simulate_unlimited(const struct model *model, int threads);
