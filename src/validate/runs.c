#include "validate/runs.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/path.h"
#include "base/words.h"
#include "cuda/monitor.h"
#include "cuda/toolkit.h"
#include "store/timing.h"
#include "validate/runs.sql.h"

#include <signal.h>

/* A miscompiled kernel can spin for ever. A debug build on a small GPU stays well under this. */
enum { RUN_LIMIT_S = 600 };

struct kernel_run {
    const struct setup *setup;
    const struct workload *workload;
    struct fate *fate;
    size_t round;
    double started_at;
    const char *gpu, *driver;
    struct gpu_watch watch;
};

/* The programs look for cuBLAS at run time, and a toolkit's libraries are often on no path. Its
 * stubs must stay off it. */
static const char *library_path(const struct toolchain *toolchain)
{
    const char *given = toolkit_ask_setting(toolchain->nvcc, "LIBRARIES");
    struct strings words = words_split(text_or(given, ""), WORDS_BLANKS, "\""),
                   folders = words_values(&words, "-L"), path = {0};
    strings_add_all(&path, (const char *[]){text_from_env("LD_LIBRARY_PATH"), NULL});
    FOR_EACH (folder, &folders)
        if (!text_equal(path_base(*folder), "stubs"))
            strings_add(&path, *folder);
    return text_format("LD_LIBRARY_PATH=%s", strings_join(&path, ":"));
}

/* The driver may write to stderr around it. */
static const char *find_report(struct db *db, const char *output)
{
    struct strings lines = strings_split(output, "\n");
    FOR_EACH (line, &lines)
        if (text_starts(*line, "{") &&
            db_value(db, "SELECT json_valid(:line)", VALUES(named("line", as_text(*line)))).integer)
            return *line;
    return NULL;
}

static void read_outcome(struct kernel_run *run, const struct job_result *result)
{
    struct db *db = run->setup->db;
    struct fate *fate = run->fate;
    const char *report = find_report(db, result->output);
    struct table *summary = db_query(db, sql_run_summary, VALUES(named("report", as_text(report))));
    fate->results = db_query(db, sql_run_results, VALUES(named("report", as_text(report))));
    fate->skipped = json_strings(table_text(summary, 0, "skipped"));
    run->gpu = table_text(summary, 0, "gpu") ? table_text(summary, 0, "gpu") : run->gpu;
    if (result->status == 128 + SIGALRM)
        fate->run_error = text_format("it was stopped after %d seconds", RUN_LIMIT_S);
    else if (table_text(summary, 0, "failures"))
        fate->run_error = text_format("a wrong result: %s", table_text(summary, 0, "failures"));
    else if (result->status)
        fate->run_error = report ? text_format("exit status %d", result->status)
                                 : scratch_build_complaint(result);
    else if (!table_number(summary, 0, "passed") || !fate->results->rows.count)
        fate->run_error = "it printed no checked result";
}

/* A program that gave no result leaves one row without a name, so that its failure is on record. */
static void record(const struct kernel_run *run)
{
    const struct table *results = run->fate->results;
    for (size_t row = 0; run->setup->build_id && (!row || row < results->rows.count); row++) {
        const char *name = table_text(results, row, "name");
        const struct value *time = table_cell(results, row, "time_s"),
                           *rate = table_cell(results, row, "rate");
        timing_write(
            run->setup->db,
            &(struct timing){.build_id = run->setup->build_id,
                             .workload = run->workload->name,
                             .name = text_or(name, ""),
                             .round = (int)run->round + 1,
                             .started_at = run->started_at,
                             .passed = !run->fate->run_error,
                             .time_s = time->type ? time->real : UNKNOWN,
                             .rate = rate->type ? rate->real : UNKNOWN,
                             .rate_unit = table_text(results, row, "rate_unit"),
                             .gpu = run->gpu,
                             .driver = run->driver,
                             .sm_mhz = (int)monitor_clock_mhz(&run->watch),
                             .memory_mhz = (int)samples_range(&run->watch.memory_clocks).middle});
    }
}

static void run_once(struct kernel_run *run, const char *libraries)
{
    struct job job = {.limit_s = RUN_LIMIT_S,
                      .while_running = monitor_has_gpu() ? monitor_watch : NULL,
                      .context = &run->watch};
    strings_add_all(&job.argv,
                    (const char *[]){setup_program(run->setup, run->workload), "--json", NULL});
    strings_add(&job.settings, libraries);
    strings_add(&job.settings, text_format("CUDA_CACHE_PATH=%s/jit", run->setup->folder));
    run->started_at = clock_unix();
    struct job_result result = scratch_build_run(&job);
    read_outcome(run, &result);
    record(run);
}

const char *runs_make(const struct validation *plan, const struct setup_list *setups)
{
    const char *driver = monitor_driver_version();
    driver = driver ? driver : text_format("for CUDA %s", plan->driver.cuda_version);
    const char **libraries = arena_alloc(setups->count * sizeof *libraries);
    for (size_t i = 0; i < setups->count; i++)
        libraries[i] = library_path(setups->items[i].toolchain);
    unsigned long long throttle_reasons = 0;
    size_t count = plan->workloads.count, steps = plan->runs * count;
    for (size_t step = 0; step < steps; step++) {
        struct kernel_run run = {.workload = &plan->workloads.items[step % count],
                                 .round = step / count,
                                 .gpu = plan->driver.gpus.items[0].name,
                                 .driver = driver};
        plan->progress("[%zu/%zu] running %s", step + 1, steps, run.workload->name);
        /* Each round starts one setup further on, so that none always meets a cool GPU. */
        for (size_t turn = 0; turn < setups->count; turn++) {
            size_t i = (turn + run.round) % setups->count;
            run.setup = &setups->items[i];
            run.fate = &run.setup->fates[step % count];
            run.watch = (struct gpu_watch){0};
            if (!run.fate->build_error && !run.fate->run_error)
                run_once(&run, libraries[i]);
            throttle_reasons |= run.watch.throttle_reasons;
        }
    }
    return monitor_throttling(throttle_reasons);
}
