#include "advise/simulate.h"

#include "tests/unit/check.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

enum { GIB = 1 << 30 };

static size_t add_task(struct schedule *schedule)
{
    struct task task = {.is_nvcc = true,
                        .threads = 1,
                        .first = schedule->steps.count,
                        .count = 1,
                        .rank = (double)schedule->tasks.count};
    *LIST_ADD(&schedule->tasks) = task;
    *LIST_ADD(&schedule->steps) = (struct task_step){.phase = PHASE_OTHER, .unit = UNKNOWN};
    return schedule->tasks.count - 1;
}

static void add_step(struct schedule *schedule, enum phase phase, const char *arch, double seconds,
                     double gib)
{
    struct task_step *step = LIST_ADD(&schedule->steps);
    *step = (struct task_step){.phase = phase, .seconds = seconds, .cores = 1, .bytes = gib * GIB};
    (void)snprintf(step->arch, sizeof step->arch, "%s", arch);
    schedule->tasks.items[schedule->tasks.count - 1].count++;
}

static size_t add_compile(struct schedule *schedule, double seconds, double gib)
{
    size_t task = add_task(schedule);
    add_step(schedule, PHASE_CC1PLUS, "", seconds, gib);
    step_order_connect(schedule, &schedule->tasks.items[task]);
    return task;
}

static bool takes(const struct schedule *schedule, struct resources setup, double seconds)
{
    return fabs(simulate(schedule, setup).wall_s - seconds) < 1e-6;
}

TEST(jobs_start_in_order_and_share_the_cores)
{
    struct schedule schedule = {0};
    add_compile(&schedule, 2, 1);
    add_compile(&schedule, 2, 1);
    add_compile(&schedule, 6, 1);
    CHECK(takes(&schedule, (struct resources){.cores = 2, .jobs = 1}, 10));
    CHECK(takes(&schedule, (struct resources){.cores = 2, .jobs = 2}, 8));
    /* Three share two cores until two of them end, at 3 s. */
    CHECK(takes(&schedule, (struct resources){.cores = 2, .jobs = 3}, 7));
    schedule.tasks.items[2].rank = -1;
    CHECK(takes(&schedule, (struct resources){.cores = 2, .jobs = 2}, 6));
    *LIST_ADD(&schedule.tasks.items[0].after) = 2;
    CHECK(takes(&schedule, (struct resources){.cores = 2, .jobs = 2}, 8));
}

TEST(threads_run_architectures_side_by_side_but_not_the_front_end_or_the_host_code)
{
    struct schedule schedule = {0};
    add_task(&schedule);
    add_step(&schedule, PHASE_CUDAFE, "", 1, 1);
    add_step(&schedule, PHASE_CICC, "compute_80", 4, 2);
    add_step(&schedule, PHASE_PTXAS, "sm_80", 2, 1);
    add_step(&schedule, PHASE_PTXAS, "sm_86", 2, 1);
    add_step(&schedule, PHASE_CICC, "compute_90", 4, 2);
    add_step(&schedule, PHASE_PTXAS, "sm_90", 3, 1);
    add_step(&schedule, PHASE_CC1PLUS, "", 1, 1);
    step_order_connect(&schedule, schedule.tasks.items);
    CHECK(takes(&schedule, (struct resources){.cores = 8, .jobs = 1}, 17));
    CHECK(takes(&schedule, (struct resources){.cores = 8, .jobs = 1, .threads = 3}, 9));
    CHECK(simulate(&schedule, (struct resources){.cores = 8, .jobs = 1}).most_bytes == 2.0 * GIB);
    CHECK(simulate(&schedule, (struct resources){.cores = 8, .jobs = 1, .threads = 3}).most_bytes ==
          4.0 * GIB);
}

TEST(the_guard_holds_back_a_large_step_and_lets_the_small_steps_of_its_call_run)
{
    struct schedule schedule = {0};
    for (int call = 0; call < 2; call++) {
        size_t task = add_task(&schedule);
        add_step(&schedule, PHASE_CICC, "compute_80", 2, 4);
        add_step(&schedule, PHASE_PTXAS, "sm_80", 5, 1);
        step_order_connect(&schedule, &schedule.tasks.items[task]);
    }
    CHECK(takes(&schedule, (struct resources){.cores = 2, .jobs = 2}, 7));
    CHECK(takes(&schedule, (struct resources){.cores = 2, .jobs = 2, .guard_bytes = 6.0 * GIB}, 9));
    /* A step that passes the limit by itself runs alone. */
    CHECK(
        takes(&schedule, (struct resources){.cores = 2, .jobs = 2, .guard_bytes = 1.0 * GIB}, 14));
}

TEST(any_simulated_build_keeps_within_what_is_possible)
{
    for (int round = 0; round < 300; round++) {
        struct schedule schedule = {0};
        double total = 0, longest = 0;
        for (size_t count = 1 + random_below(30); count--;) {
            double seconds = 1 + (double)random_below(20);
            size_t task = add_compile(&schedule, seconds, 1 + (double)random_below(3));
            if (task && random_below(3) == 0)
                *LIST_ADD(&schedule.tasks.items[task].after) = random_below(task);
            total += seconds;
            longest = MAX(longest, seconds);
        }
        struct resources setup = {1 + (int)random_below(8), 1 + (int)random_below(12), 0,
                                  random_below(2) ? 5.0 * GIB : 0};
        struct estimate outcome = simulate(&schedule, setup);
        CHECK(fabs(outcome.cpu_s - total) < 1e-6 && outcome.wall_s < total + 1e-6);
        CHECK(outcome.wall_s > MAX(longest, total / MIN(setup.cores, setup.jobs)) - 1e-6);
        CHECK(outcome.peak_bytes < outcome.most_bytes + 1);
        CHECK(!setup.guard_bytes || outcome.most_bytes <= setup.guard_bytes);
    }
}

TEST(a_heap_gives_its_keys_in_order)
{
    struct heap heap = {0};
    for (size_t i = 0; i < 1000; i++)
        heap_push(&heap, (double)random_below(100), i);
    for (double last = 0; heap.count;) {
        double key = heap_pop(&heap).key;
        CHECK(key >= last);
        last = key;
    }
}
