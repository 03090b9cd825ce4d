#include "advise/simulate.h"

#include "base/arena.h"
#include "store/expected_memory.h"

#include <limits.h>
#include <sys/param.h>

void heap_push(struct heap *heap, double key, size_t index)
{
    size_t at = heap->count;
    LIST_ADD(heap)->key = key;
    for (; at && heap->items[(at - 1) / 2].key > key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = (struct heap_entry){key, index};
}

struct heap_entry heap_pop(struct heap *heap)
{
    struct heap_entry first = heap->items[0], last = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1].key < heap->items[child].key;
        if (heap->items[child].key >= last.key)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
    return first;
}

/* A compiler's memory grows about evenly while it runs, from this share of its peak. */
static const double starting_share = 0.35;

struct task_state {
    size_t needs, unfinished, first_waiting; /* tasks; steps; the step to look at first */
    int running, threads;
    double claim_bytes;
    size_t next_from, next_to; /* of the run's `next` */
};

struct step_state {
    size_t needs, task;
    bool has_started;
    double base_bytes, growth; /* its memory is base_bytes + growth * progress */
};

/* All running steps share the cores evenly, so they advance at one pace. `progress` counts the
 * seconds of work that each has got, and a step ends at a progress known from its start. */
struct simulation_state {
    const struct schedule *schedule;
    struct resources setup;
    struct task_state *tasks;
    struct step_state *steps;
    size_t *next;
    struct heap ready, running;
    struct indexes held; /* by the guard, in order */
    size_t first_held;
    int jobs, admitted;
    double progress, demand, claimed_bytes, base_bytes, growth, peaks_bytes;
    struct estimate estimate;
    struct stretch *stretches;
};

static void index_successors(struct simulation_state *run)
{
    size_t edges = 0;
    FOR_EACH (task, &run->schedule->tasks)
        FOR_EACH (earlier, &task->after)
            run->tasks[*earlier].next_to++;
    for (size_t i = 0; i < run->schedule->tasks.count; i++) {
        run->tasks[i].next_from = edges;
        edges += run->tasks[i].next_to;
        run->tasks[i].next_to = run->tasks[i].next_from;
    }
    run->next = arena_alloc(edges * sizeof *run->next);
    FOR_EACH (task, &run->schedule->tasks) {
        size_t i = (size_t)(task - run->schedule->tasks.items);
        FOR_EACH (earlier, &task->after)
            run->next[run->tasks[*earlier].next_to++] = i;
        run->tasks[i].needs = task->after.count;
        if (!task->after.count)
            heap_push(&run->ready, task->rank, i);
    }
}

static void count_step(struct simulation_state *run, size_t index, int sign)
{
    const struct task_step *step = &run->schedule->steps.items[index];
    run->tasks[run->steps[index].task].running += sign;
    run->demand += sign * step->cores;
    run->peaks_bytes += sign * (step->seconds > 0 ? step->bytes : 0);
    run->base_bytes += sign * run->steps[index].base_bytes;
    run->growth += sign * run->steps[index].growth;
}

static void start_steps(struct simulation_state *run, size_t index)
{
    const struct task *task = &run->schedule->tasks.items[index];
    struct task_state *state = &run->tasks[index];
    for (size_t i = state->first_waiting;
         i < task->first + task->count && state->running < state->threads; i++) {
        struct step_state *own = &run->steps[i];
        const struct task_step *step = &run->schedule->steps.items[i];
        if (!own->has_started && !own->needs) {
            double seconds =
                step->seconds +
                (i == task->first && !task->is_untraced ? run->schedule->handover_s : 0);
            /* Dividing by the time of a very short step would drown the sums in rounding. */
            own->growth = step->seconds > 0.01 ? (1 - starting_share) * step->bytes / seconds : 0;
            own->base_bytes =
                step->seconds > 0 ? starting_share * step->bytes - own->growth * run->progress : 0;
            own->has_started = true;
            count_step(run, i, 1);
            run->estimate.cpu_s += step->seconds * step->cores;
            heap_push(&run->running, run->progress + seconds, i);
        }
        state->first_waiting += own->has_started && i == state->first_waiting;
    }
}

static double claim_of(const struct simulation_state *run, size_t index)
{
    const struct task *task = &run->schedule->tasks.items[index];
    struct samples peaks = {0};
    int architectures = 0;
    FOR_EACH_STEP (step, run->schedule, task) {
        *LIST_ADD(&peaks) = step->seconds > 0 ? step->bytes : 0;
        architectures += step->phase == PHASE_CICC && step->seconds > 0;
    }
    return task->is_untraced
               ? 0
               : expected_memory_of_steps(&peaks, MIN(run->tasks[index].threads, architectures));
}

static void take_job(struct simulation_state *run, size_t index)
{
    const struct task *task = &run->schedule->tasks.items[index];
    struct task_state *state = &run->tasks[index];
    state->threads = task->is_nvcc && run->setup.threads ? run->setup.threads : task->threads;
    state->unfinished = task->count;
    state->first_waiting = task->first;
    state->claim_bytes = run->setup.guard_bytes > 0 ? claim_of(run, index) : 0;
    for (size_t i = task->first; i < task->first + task->count; i++)
        run->steps[i] =
            (struct step_state){.needs = run->schedule->steps.items[i].needs, .task = index};
    run->jobs++;
    *LIST_ADD(&run->held) = index;
}

static void start_tasks(struct simulation_state *run)
{
    while (run->ready.count && run->jobs < run->setup.jobs)
        take_job(run, heap_pop(&run->ready).index);
    for (; run->first_held < run->held.count; run->first_held++) {
        size_t index = run->held.items[run->first_held];
        double claimed = run->claimed_bytes + run->tasks[index].claim_bytes;
        if (run->admitted && run->setup.guard_bytes > 0 && claimed > run->setup.guard_bytes)
            return;
        run->claimed_bytes = claimed;
        run->admitted++;
        run->stretches[index].start_s = run->estimate.wall_s;
        start_steps(run, index);
    }
}

static void end_step(struct simulation_state *run, size_t index)
{
    size_t owner = run->steps[index].task;
    struct task_state *state = &run->tasks[owner];
    count_step(run, index, -1);
    FOR_EACH (next, &run->schedule->steps.items[index].next)
        run->steps[run->schedule->tasks.items[owner].first + *next].needs--;
    if (--state->unfinished) {
        start_steps(run, owner);
        return;
    }
    run->jobs--;
    run->admitted--;
    run->claimed_bytes -= state->claim_bytes;
    run->stretches[owner].end_s = run->estimate.wall_s;
    for (size_t edge = state->next_from; edge < state->next_to; edge++)
        if (!--run->tasks[run->next[edge]].needs)
            heap_push(&run->ready, run->schedule->tasks.items[run->next[edge]].rank,
                      run->next[edge]);
    start_tasks(run);
}

static struct estimate play(const struct schedule *schedule, struct resources setup,
                            struct stretch *stretches)
{
    struct arena_mark mark = arena_mark();
    struct simulation_state run = {
        .schedule = schedule,
        .setup = setup,
        .tasks = arena_alloc(schedule->tasks.count * sizeof *run.tasks),
        .steps = arena_alloc(schedule->steps.count * sizeof *run.steps),
        .stretches =
            stretches ? stretches : arena_alloc(schedule->tasks.count * sizeof *stretches)};
    index_successors(&run);
    start_tasks(&run);
    while (run.running.count) {
        struct heap_entry next = heap_pop(&run.running);
        run.estimate.wall_s += (next.key - run.progress) * MAX(1, run.demand / setup.cores);
        run.progress = next.key;
        run.estimate.peak_bytes =
            MAX(run.estimate.peak_bytes,
                run.base_bytes + run.growth * run.progress + run.admitted * schedule->job_bytes);
        run.estimate.most_bytes =
            MAX(run.estimate.most_bytes, run.peaks_bytes + run.admitted * schedule->job_bytes);
        end_step(&run, next.index);
    }
    arena_release(mark);
    return run.estimate;
}

struct estimate simulate(const struct schedule *schedule, struct resources setup)
{
    return play(schedule, setup, NULL);
}

struct stretch *simulate_unlimited(const struct schedule *schedule, int threads)
{
    struct stretch *stretches = arena_alloc(schedule->tasks.count * sizeof *stretches);
    play(schedule, (struct resources){.cores = INT_MAX, .jobs = INT_MAX, .threads = threads},
         stretches);
    return stretches;
}
