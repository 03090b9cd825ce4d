/* Runs a schedule as a build tool would. It assumes that:
 *
 * - A step needs the CPU time that it took, plus any waiting that a lack of cores does not explain.
 *   Steps that run at once share the cores evenly.
 * - Under --threads, preprocessing, cicc and ptxas run side by side; cudafe++ and the host compile
 *   do not.
 * - Calls start in the recorded order, and a link waits for what made its inputs. Where a job slot
 *   stayed free, later calls are taken to wait for the last one that ended. The time between, such
 *   as a code generator's, stays fixed.
 * - A step's memory grows evenly to its peak.
 * - Under the guard, a step waits until its peak fits beside those of the steps that run, and the
 *   steps of older calls go first. */
#pragma once

#include "advise/schedule.h"
#include "base/list.h"

/* A priority queue of indexes, lowest key first. A zeroed heap is empty. */

struct heap_entry {
    double key;
    size_t index;
};

struct heap {
    LIST_OF(struct heap_entry);
};

void heap_push(struct heap *heap, double key, size_t index);
/* The heap must not be empty. */
struct heap_entry heap_pop(struct heap *heap);

struct resources {
    int cores, jobs;
    int threads;        /* for every nvcc call; 0 for each one's own */
    double guard_bytes; /* 0 without the memory guard */
};

struct estimate {
    double wall_s, cpu_s;
    double peak_bytes; /* expected */
    double most_bytes; /* with every step at its peak from start to end */
};

struct estimate simulate(const struct schedule *schedule, struct resources setup);

struct stretch {
    double start_s, end_s;
};

/* When each task would run with cores and jobs to spare. */
struct stretch *simulate_unlimited(const struct schedule *schedule, int threads);
