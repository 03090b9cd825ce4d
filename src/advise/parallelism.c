/* The best -j and --threads within the memory, and whether the guard beats any fixed -j. */
#include "advise/advice.h"
#include "base/quantity.h"
#include "trace/guard.h"

#include <math.h>
#include <sys/param.h>

/* More jobs or threads must gain at least this to be worth their memory. */
static const double worthwhile_gain = 0.98;

struct plan {
    struct setup setup;
    struct outcome outcome;
    bool fits;
};

/* Calls do not start at the same moments twice, so only the upper estimate is safe. */
static struct plan try_plan(const struct counsel *counsel, int jobs, int threads, bool guards)
{
    double usable = GUARD_AUTO_SHARE * counsel->memory_bytes;
    struct setup setup = {counsel->setup.cores, jobs, threads, guards ? usable : 0};
    struct outcome outcome = simulate(counsel->model, setup);
    return (struct plan){setup, outcome, outcome.most_bytes <= usable};
}

static bool is_better(struct plan plan, struct plan best)
{
    if (plan.fits != best.fits)
        return plan.fits;
    return plan.fits ? plan.outcome.wall_s < worthwhile_gain * best.outcome.wall_s
                     : plan.outcome.most_bytes < best.outcome.most_bytes;
}

static int useful_jobs(const struct counsel *counsel, int most)
{
    int calls = 0;
    FOR_EACH (task, &counsel->model->tasks)
        calls += !task->is_untraced;
    return MIN(calls, most);
}

/* The most jobs that fit, if they help. Two more than the cores fill the gaps between calls. */
static struct plan best_fixed(const struct counsel *counsel, int threads)
{
    int cores = useful_jobs(counsel, counsel->setup.cores);
    struct plan best = try_plan(counsel, cores, threads, false);
    if (best.fits) {
        struct plan more =
            try_plan(counsel, useful_jobs(counsel, cores + MAX(2, cores / 8)), threads, false);
        return is_better(more, best) ? more : best;
    }
    best = try_plan(counsel, 1, threads, false);
    for (int low = 1, high = cores; best.fits && high - low > 1;) {
        struct plan plan = try_plan(counsel, (low + high) / 2, threads, false);
        *(plan.fits ? &low : &high) = plan.setup.jobs;
        best = plan.fits && plan.outcome.wall_s < best.outcome.wall_s ? plan : best;
    }
    return best;
}

static int most_useful_threads(const struct counsel *counsel)
{
    int most = 1;
    FOR_EACH (task, &counsel->model->tasks) {
        int counts[PHASE_OTHER + 1] = {0};
        FOR_EACH_PIECE (piece, counsel->model, task)
            counts[piece->phase]++;
        most = MAX(most, MAX(counts[PHASE_CICC], counts[PHASE_PTXAS]));
    }
    return MIN(most, counsel->setup.cores);
}

static void add_row(struct table *plans, struct plan plan)
{
    table_add(plans, VALUES(as_count(plan.setup.jobs), as_count(plan.setup.threads),
                            as_count(plan.setup.guard_bytes > 0), as_real(plan.outcome.wall_s),
                            as_count((int64_t)plan.outcome.peak_bytes),
                            as_count((int64_t)plan.outcome.most_bytes), as_count(plan.fits),
                            as_text(!plan.fits                   ? "does not fit"
                                    : plan.setup.guard_bytes > 0 ? "with the memory guard"
                                                                 : NULL)));
}

static const char *evidence_for(const struct counsel *counsel, struct plan plan, bool is_needed)
{
    if (is_needed)
        return text_format("-j%d may need %s of the %s", counsel->setup.jobs,
                           quantity_bytes(counsel->now.most_bytes),
                           quantity_bytes(counsel->memory_bytes));
    double cores = counsel->setup.cores;
    return text_format(
        "the cores would be busy %s of the time, not %s",
        quantity_percent(MIN(1, plan.outcome.cpu_s / (plan.outcome.wall_s * cores))),
        quantity_percent(MIN(1, counsel->now.cpu_s / (counsel->now.wall_s * cores))));
}

static bool has_threads(const struct counsel *counsel)
{
    FOR_EACH (task, &counsel->model->tasks)
        if (task->threads > 1)
            return true;
    return counsel->setup.threads > 1;
}

static void add_plan(struct counsel *counsel, struct plan plan)
{
    int jobs = plan.setup.jobs, threads = plan.setup.threads;
    bool guards = plan.setup.guard_bytes > 0, names_threads = threads > 1 || has_threads(counsel);
    bool is_needed = counsel->now.most_bytes > GUARD_AUTO_SHARE * counsel->memory_bytes &&
                     plan.outcome.most_bytes < counsel->now.most_bytes;
    const char *guard = guards ? text_format("nvcc-trace run --memory %.0fMiB -- ",
                                             floor(plan.setup.guard_bytes / (1 << 20)))
                               : "";
    const char *flag = names_threads ? text_format("--threads=%d", threads) : "";
    advice_add(
        counsel,
        (struct advice){
            .id = guards ? "memory-guard" : "parallelism",
            .title = text_format("build with -j%d%s%s%s", jobs, *flag ? " and nvcc " : "", flag,
                                 guards ? " under the memory guard" : ""),
            .evidence = evidence_for(counsel, plan, is_needed),
            .make =
                text_format("%s%smake -j%d",
                            *flag ? text_format("NVCC_APPEND_FLAGS=%s ", flag) : "", guard, jobs),
            .cmake = text_format(
                "%s%scmake --build build -j%d",
                *flag ? text_format("add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:%s>), then ",
                                    flag)
                      : "",
                guard, jobs),
            .price = text_format("about %s of memory, and %s at most; the same code",
                                 quantity_bytes(plan.outcome.peak_bytes),
                                 quantity_bytes(plan.outcome.most_bytes)),
            .is_needed = is_needed},
        plan.outcome);
}

void advise_parallelism(struct counsel *counsel)
{
    struct table *plans = table_new("jobs threads guard wall_s peak_bytes most_bytes fits note");
    struct plan best = {0}, guarded = {0};
    int most = most_useful_threads(counsel), cores = useful_jobs(counsel, counsel->setup.cores);
    for (int threads = 1; threads <= most;
         threads = threads < most ? MIN(2 * threads, most) : most + 1) {
        struct plan plan = best_fixed(counsel, threads);
        add_row(plans, plan);
        best = threads == 1 || is_better(plan, best) ? plan : best;
        if (plan.setup.jobs >= cores)
            continue;
        plan = try_plan(counsel, cores, threads, true);
        guarded = !guarded.setup.jobs || is_better(plan, guarded) ? plan : guarded;
    }
    if (guarded.fits)
        add_row(plans, guarded);
    add_plan(counsel, best);
    if (guarded.fits && is_better(guarded, best))
        add_plan(counsel, guarded);
    struct table *chosen = table_new(strings_join(&plans->keys, " "));
    add_row(chosen, best);
    document_add_object(&counsel->details, "best", chosen);
    document_say(&counsel->details, "%s -j%d with --threads=%d%s",
                 best.fits ? "The best fixed choice is" : "Nothing fits; least memory takes",
                 best.setup.jobs, best.setup.threads,
                 best.fits ? ":" : ", so split the largest file:");
    document_add_table(
        &counsel->details, "plans", plans,
        "jobs=-j,threads=--threads,wall_s=time,peak_bytes=memory,most_bytes=at most,note= ");
}
