#include "advise/simulate.h"

#include "advise/heap.h"
#include "tests/unit/check.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

enum { GIB = 1 << 30 };

static size_t add_task(struct model *model)
{
    struct task task = {.is_nvcc = true,
                        .threads = 1,
                        .first = model->pieces.count,
                        .count = 1,
                        .rank = (double)model->tasks.count};
    *LIST_ADD(&model->tasks) = task;
    *LIST_ADD(&model->pieces) = (struct piece){.phase = PHASE_OTHER, .unit = UNKNOWN};
    return model->tasks.count - 1;
}

static void add_piece(struct model *model, enum phase phase, const char *arch, double seconds,
                      double gib)
{
    struct piece *piece = LIST_ADD(&model->pieces);
    *piece = (struct piece){.phase = phase, .seconds = seconds, .cores = 1, .bytes = gib * GIB};
    (void)snprintf(piece->arch, sizeof piece->arch, "%s", arch);
    model->tasks.items[model->tasks.count - 1].count++;
}

static size_t add_compile(struct model *model, double seconds, double gib)
{
    size_t task = add_task(model);
    add_piece(model, PHASE_CC1PLUS, "", seconds, gib);
    pieces_connect(model, &model->tasks.items[task]);
    return task;
}

static bool takes(const struct model *model, struct setup setup, double seconds)
{
    return fabs(simulate(model, setup).wall_s - seconds) < 1e-6;
}

TEST(jobs_start_in_order_and_share_the_cores)
{
    struct model model = {0};
    add_compile(&model, 2, 1);
    add_compile(&model, 2, 1);
    add_compile(&model, 6, 1);
    CHECK(takes(&model, (struct setup){.cores = 2, .jobs = 1}, 10));
    CHECK(takes(&model, (struct setup){.cores = 2, .jobs = 2}, 8));
    /* Three share two cores until two of them end, at 3 s. */
    CHECK(takes(&model, (struct setup){.cores = 2, .jobs = 3}, 7));
    model.tasks.items[2].rank = -1;
    CHECK(takes(&model, (struct setup){.cores = 2, .jobs = 2}, 6));
    *LIST_ADD(&model.tasks.items[0].after) = 2;
    CHECK(takes(&model, (struct setup){.cores = 2, .jobs = 2}, 8));
}

TEST(threads_run_architectures_side_by_side_but_not_the_front_end_or_the_host_code)
{
    struct model model = {0};
    add_task(&model);
    add_piece(&model, PHASE_CUDAFE, "", 1, 1);
    add_piece(&model, PHASE_CICC, "compute_80", 4, 2);
    add_piece(&model, PHASE_PTXAS, "sm_80", 2, 1);
    add_piece(&model, PHASE_PTXAS, "sm_86", 2, 1);
    add_piece(&model, PHASE_CICC, "compute_90", 4, 2);
    add_piece(&model, PHASE_PTXAS, "sm_90", 3, 1);
    add_piece(&model, PHASE_CC1PLUS, "", 1, 1);
    pieces_connect(&model, model.tasks.items);
    CHECK(takes(&model, (struct setup){.cores = 8, .jobs = 1}, 17));
    CHECK(takes(&model, (struct setup){.cores = 8, .jobs = 1, .threads = 3}, 9));
    CHECK(simulate(&model, (struct setup){.cores = 8, .jobs = 1}).most_bytes == 2.0 * GIB);
    CHECK(simulate(&model, (struct setup){.cores = 8, .jobs = 1, .threads = 3}).most_bytes ==
          4.0 * GIB);
}

TEST(any_simulated_build_keeps_within_what_is_possible)
{
    for (int round = 0; round < 300; round++) {
        struct model model = {0};
        double total = 0, longest = 0;
        for (size_t count = 1 + random_below(30); count--;) {
            double seconds = 1 + (double)random_below(20);
            size_t task = add_compile(&model, seconds, 1 + (double)random_below(3));
            if (task && random_below(3) == 0)
                *LIST_ADD(&model.tasks.items[task].after) = random_below(task);
            total += seconds;
            longest = MAX(longest, seconds);
        }
        struct setup setup = {1 + (int)random_below(8), 1 + (int)random_below(12), 0,
                              random_below(2) ? 5.0 * GIB : 0};
        struct outcome outcome = simulate(&model, setup);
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
