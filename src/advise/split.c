/* The longest file in several parts, each with some of its kernels. */
#include "advise/recipes.h"
#include "base/path.h"
#include "base/quantity.h"
#include "cuda/demangle.h"
#include "cuda/short_names.h"
#include "model/costs.h"

#include <math.h>

enum { MOST_PARTS = 16, NAMED_KERNELS = 6 };

/* One more part must gain at least this, since each parses the headers again. */
static const double worthwhile_gain = 0.95;

struct file_part {
    double share;
    struct strings kernels;
};

/* Deals the kernels, slowest first, each to the lightest part. */
static void deal(const struct largest_rows *kernels, struct file_part *parts, size_t count)
{
    double all = 1e-9;
    struct strings names = {0};
    FOR_EACH (kernel, kernels) {
        all += (*kernel)->sums.seconds;
        strings_add(&names, (*kernel)->label.name);
    }
    names = short_names(&names);
    FOR_EACH (kernel, kernels) {
        struct file_part *lightest = parts;
        for (size_t i = 1; i < count; i++)
            lightest = parts[i].share < lightest->share ? &parts[i] : lightest;
        lightest->share += (*kernel)->sums.seconds / all;
        strings_add(&lightest->kernels, names.items[kernel - kernels->items]);
    }
}

/* Adds a copy of a task, for which all wait that waited for it. */
static void add_twin(struct schedule *schedule, size_t index)
{
    struct task twin = schedule->tasks.items[index];
    size_t first = schedule->steps.count;
    for (size_t i = 0; i < twin.count; i++) {
        struct task_step step = schedule->steps.items[twin.first + i];
        *LIST_ADD(&schedule->steps) = step;
    }
    twin.first = first;
    twin.rank += 0.25;
    FOR_EACH (task, &schedule->tasks)
        for (size_t i = 0; i < task->after.count; i++)
            if (task->after.items[i] == index) {
                task->after = indexes_with(&task->after, schedule->tasks.count);
                break;
            }
    *LIST_ADD(&schedule->tasks) = twin;
}

static struct schedule in_parts(const struct schedule *whole, size_t unit,
                                const struct file_part *parts, size_t count)
{
    struct schedule schedule = schedule_copy(whole);
    size_t index = whole->compiles.items[unit].task;
    const struct task *original = &whole->tasks.items[index];
    double backend_share = schedule_backend_share(whole, unit);
    for (size_t part = count; part--;) {
        for (size_t i = original->first; i < original->first + original->count; i++)
            schedule.steps.items[i] = whole->steps.items[i];
        schedule_shorten(&schedule, unit, ON_CICC, backend_share * (1 - parts[part].share));
        schedule_shorten(&schedule, unit, ON_PTXAS | ON_FATBINARY, 1 - parts[part].share);
        if (part)
            add_twin(&schedule, index);
    }
    return schedule;
}

static struct advice describe(const struct measurement *unit, const struct file_part *parts,
                              size_t count)
{
    const char *source = unit->source, *target = recipes_target_of(unit);
    struct advice advice = {.id = "split", .stands_alone = true};
    struct strings names = {0};
    struct buffer list = {0};
    for (size_t i = 1; i < count; i++) {
        strings_add(&names, text_format("%s_%zu.cu", path_stem(source), i + 1));
        buffer_format(&list, "%s\n    %s\n", names.items[i - 1],
                      strings_join(&parts[i].kernels, "\n    "));
    }
    strings_add(&advice.files, source);
    *LIST_ADD(&advice.written) = (struct advice_file){"split.txt", buffer_text(&list)};
    advice.title = text_format("split %s in %zu", advice_names(&advice.files), count);
    advice.evidence = text_format("move %s, with the code that launches them, to %s%s",
                                  strings_sample(&parts[1].kernels, NAMED_KERNELS), names.items[0],
                                  count > 2 ? "; split.txt lists every part" : "");
    advice.make = text_format("build %s as %s is built, and link them with it",
                              strings_join(&names, ", "), path_base(source));
    advice.cmake = text_format("target_sources(%s PRIVATE %s)", text_or(target, "TARGET"),
                               recipes_cmake_files(&names));
    return advice;
}

void advise_on_splitting(struct advisor *advisor)
{
    struct largest_rows all = {0}, kernels = {0};
    size_t unit = schedule_longest_unit(advisor->schedule);
    if (advisor->schedule->compiles.count && !schedule_unit(advisor->schedule, unit)->n)
        all = rollup_largest(costs_of(schedule_unit(advisor->schedule, unit), GROUPED(BY_KERNEL)),
                             MEASURE_SECONDS, UNKNOWN);
    /* A device function of relocatable code can move to another file as well. */
    FOR_EACH (row, &all)
        if ((*row)->first.is_kernel || ((*row)->first.unit->settings->effective.relocatable > 0 &&
                                        !text_equal((*row)->label.name, COSTS_UNNAMED)))
            *LIST_ADD(&kernels) = *row;
    struct advice best = {.estimate = advisor->now};
    for (size_t count = 2; count <= MOST_PARTS && count <= kernels.count; count += count / 2) {
        struct file_part parts[MOST_PARTS] = {0};
        deal(&kernels, parts, count);
        struct schedule after = in_parts(advisor->schedule, unit, parts, count);
        struct estimate estimate = simulate(&after, advisor->setup);
        if (!parts[count - 1].kernels.count ||
            estimate.wall_s > worthwhile_gain * best.estimate.wall_s)
            continue;
        best = describe(schedule_unit(advisor->schedule, unit), parts, count);
        best.after = after;
        best.estimate = estimate;
    }
    best.price = text_format("each part parses the headers again: %s more CPU time",
                             quantity_seconds(fmax(0, best.estimate.cpu_s - advisor->now.cpu_s)));
    if (best.id)
        advice_add(advisor, best, &best.after);
}
