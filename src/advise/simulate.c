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
    int queued, threads;                     /* Its queued steps run, or wait for memory. */
    double order;                            /* among the tasks that have had a job */
    size_t next_from, next_to;               /* of the run's `next` */
};

struct step_state {
    size_t needs, task;
    bool was_queued;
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
    struct heap ready;         /* tasks */
    struct heap held, running; /* steps */
    int jobs, jobs_taken;
    double progress, demand, base_bytes, growth, peaks_bytes;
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

static double peak_of(const struct task_step *step)
{
    return step->seconds > 0 ? step->bytes : 0;
}

static void count_step(struct simulation_state *run, size_t index, int sign)
{
    const struct task_step *step = &run->schedule->steps.items[index];
    run->demand += sign * step->cores;
    run->peaks_bytes += sign * peak_of(step);
    run->base_bytes += sign * run->steps[index].base_bytes;
    run->growth += sign * run->steps[index].growth;
}

static void start_step(struct simulation_state *run, size_t index)
{
    struct step_state *own = &run->steps[index];
    const struct task *task = &run->schedule->tasks.items[own->task];
    const struct task_step *step = &run->schedule->steps.items[index];
    double seconds = step->seconds;
    if (index == task->first && !task->is_untraced)
        seconds += run->schedule->handover_s;
    /* Dividing by the time of a very short step would drown the sums in rounding. */
    own->growth = step->seconds > 0.01 ? (1 - starting_share) * step->bytes / seconds : 0;
    own->base_bytes = starting_share * peak_of(step) - own->growth * run->progress;
    count_step(run, index, 1);
    run->estimate.cpu_s += step->seconds * step->cores;
    heap_push(&run->running, run->progress + seconds, index);
}

static bool has_room(const struct simulation_state *run, size_t index)
{
    double peaks = run->peaks_bytes + peak_of(&run->schedule->steps.items[index]);
    return run->setup.guard_bytes <= 0 || !run->running.count ||
           EXPECTED_MEMORY_MARGIN * peaks + run->jobs * run->schedule->job_bytes <=
               run->setup.guard_bytes;
}

static void queue_steps(struct simulation_state *run, size_t index)
{
    const struct task *task = &run->schedule->tasks.items[index];
    struct task_state *state = &run->tasks[index];
    for (size_t i = state->first_waiting;
         i < task->first + task->count && state->queued < state->threads; i++) {
        struct step_state *own = &run->steps[i];
        if (!own->was_queued && !own->needs) {
            own->was_queued = true;
            state->queued++;
            heap_push(&run->held, state->order, i);
        }
        state->first_waiting += own->was_queued && i == state->first_waiting;
    }
}

static void take_job(struct simulation_state *run, size_t index)
{
    const struct task *task = &run->schedule->tasks.items[index];
    struct task_state *state = &run->tasks[index];
    state->threads = task->is_nvcc && run->setup.threads ? run->setup.threads : task->threads;
    state->unfinished = task->count;
    state->first_waiting = task->first;
    state->order = run->jobs_taken++;
    for (size_t i = task->first; i < task->first + task->count; i++)
        run->steps[i] =
            (struct step_state){.needs = run->schedule->steps.items[i].needs, .task = index};
    run->jobs++;
    run->stretches[index].start_s = run->estimate.wall_s;
    queue_steps(run, index);
}

static void start_what_can(struct simulation_state *run)
{
    while (run->ready.count && run->jobs < run->setup.jobs)
        take_job(run, heap_pop(&run->ready).index);
    while (run->held.count && has_room(run, run->held.items->index))
        start_step(run, heap_pop(&run->held).index);
}

static void end_step(struct simulation_state *run, size_t index)
{
    size_t owner = run->steps[index].task;
    struct task_state *state = &run->tasks[owner];
    count_step(run, index, -1);
    state->queued--;
    FOR_EACH (next, &run->schedule->steps.items[index].next)
        run->steps[run->schedule->tasks.items[owner].first + *next].needs--;
    if (--state->unfinished) {
        queue_steps(run, owner);
        return;
    }
    run->jobs--;
    run->stretches[owner].end_s = run->estimate.wall_s;
    for (size_t edge = state->next_from; edge < state->next_to; edge++)
        if (!--run->tasks[run->next[edge]].needs)
            heap_push(&run->ready, run->schedule->tasks.items[run->next[edge]].rank,
                      run->next[edge]);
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
    start_what_can(&run);
    while (run.running.count) {
        struct heap_entry next = heap_pop(&run.running);
        run.estimate.wall_s += (next.key - run.progress) * MAX(1, run.demand / setup.cores);
        run.progress = next.key;
        run.estimate.peak_bytes =
            MAX(run.estimate.peak_bytes,
                run.base_bytes + run.growth * run.progress + run.jobs * schedule->job_bytes);
        run.estimate.most_bytes =
            MAX(run.estimate.most_bytes, run.peaks_bytes + run.jobs * schedule->job_bytes);
        end_step(&run, next.index);
        start_what_can(&run);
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
