#include "advise/schedule.h"

#include "base/arena.h"
#include "base/table.h"

#include <string.h>
#include <sys/param.h>

/* Room for the few tasks and steps that a change adds. */
enum { SPARE = 256 };

static void *copy_of(const void *items, size_t count, size_t size)
{
    return memcpy(arena_alloc((count + SPARE) * size), items, count * size);
}

struct schedule schedule_copy(const struct schedule *schedule)
{
    struct schedule copy = *schedule;
    copy.tasks.items = copy_of(schedule->tasks.items, schedule->tasks.count, sizeof(struct task));
    copy.steps.items =
        copy_of(schedule->steps.items, schedule->steps.count, sizeof(struct task_step));
    copy.tasks.capacity = copy.tasks.count + SPARE;
    copy.steps.capacity = copy.steps.count + SPARE;
    return copy;
}

const struct measurement *schedule_unit(const struct schedule *schedule, size_t unit)
{
    return schedule->compiles.items[unit].unit;
}

struct task *schedule_task_of(const struct schedule *schedule, size_t unit)
{
    return &schedule->tasks.items[schedule->compiles.items[unit].task];
}

static double sum_and_scale(const struct schedule *schedule, size_t unit, unsigned phases,
                            double factor)
{
    const struct task *task = schedule_task_of(schedule, unit);
    int n = schedule_unit(schedule, unit)->n;
    double seconds = 0;
    FOR_EACH_STEP (step, schedule, task)
        if (step->unit == n && phase_is_in(step->phase, phases)) {
            seconds += step->seconds;
            step->seconds *= factor;
        }
    return seconds;
}

double schedule_shorten(struct schedule *schedule, size_t unit, unsigned phases, double share)
{
    return share * sum_and_scale(schedule, unit, phases, 1 - share);
}

double schedule_seconds(const struct schedule *schedule, size_t unit, unsigned phases)
{
    return sum_and_scale(schedule, unit, phases, 1);
}

/* Each cicc parses the same text as cudafe++ does, with the same front end. */
double schedule_backend_share(const struct schedule *schedule, size_t unit)
{
    const struct task *task = schedule_task_of(schedule, unit);
    int n = schedule_unit(schedule, unit)->n, runs = 0;
    FOR_EACH_STEP (step, schedule, task)
        runs += step->unit == n && step->phase == PHASE_CICC;
    double cicc = schedule_seconds(schedule, unit, ON_CICC);
    return cicc > 0 ? MAX(0, 1 - runs * schedule_seconds(schedule, unit, ON_CUDAFE) / cicc) : 0;
}

struct usage schedule_code_making(const struct schedule *schedule, size_t unit)
{
    const struct task *task = schedule_task_of(schedule, unit);
    int n = schedule_unit(schedule, unit)->n;
    double backend_share = schedule_backend_share(schedule, unit);
    struct usage usage = {.peak_rss_bytes = UNKNOWN};
    FOR_EACH_STEP (step, schedule, task)
        if (step->unit == n && (step->phase == PHASE_CICC || step->phase == PHASE_PTXAS)) {
            double seconds = step->seconds * (step->phase == PHASE_CICC ? backend_share : 1);
            usage.wall_s += seconds;
            usage.cpu_s += seconds * step->cores;
        }
    return usage;
}

void schedule_shorten_code_making(struct schedule *schedule, size_t unit, double share)
{
    schedule_shorten(schedule, unit, ON_CICC, share * schedule_backend_share(schedule, unit));
    schedule_shorten(schedule, unit, ON_PTXAS, share);
}

struct indexes indexes_with(const struct indexes *indexes, size_t more)
{
    struct indexes longer = {0};
    FOR_EACH (index, indexes)
        *LIST_ADD(&longer) = *index;
    *LIST_ADD(&longer) = more;
    return longer;
}

struct indexes schedule_units_by_time(const struct schedule *schedule, size_t most)
{
    struct table *times = table_new("unit wall_s");
    struct indexes units = {0};
    for (size_t unit = 0; unit < schedule->compiles.count; unit++)
        table_add(times, VALUES(as_count((int64_t)unit),
                                as_real(schedule_seconds(schedule, unit, ON_ALL))));
    table_sort(times, "wall_s");
    for (size_t row = 0; row < MIN(times->rows.count, most); row++)
        *LIST_ADD(&units) = (size_t)table_number(times, row, "unit");
    return units;
}

size_t schedule_longest_unit(const struct schedule *schedule)
{
    struct indexes units = schedule_units_by_time(schedule, 1);
    return units.count ? units.items[0] : 0;
}
