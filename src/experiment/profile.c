#include "experiment/profile.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/quantity.h"
#include "cuda/demangle.h"
#include "cuda/short_names.h"
#include "experiment/calls.h"
#include "experiment/culprits.h"
#include "experiment/time_trace.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_PTX = 900 * 1000 * 1000, PROGRESS_S = 15 };

/* The trace names every header; those that the project itself includes are the ones to act on. */
static struct table *header_times(const struct time_trace *trace, const struct replay *replay)
{
    struct include_tree tree = details_include_tree(replay->unit);
    struct table *chosen = table_new("header path wall_s");
    struct largest_rows rows = rollup_largest(trace->headers, MEASURE_SECONDS, UNKNOWN);
    FOR_EACH (row, &rows) {
        const char *path = path_canonical(path_join(replay->call.cwd, (*row)->label.name));
        FOR_EACH (header, &tree)
            if (text_equal(header->path, path) && includes_has_own_cost(&tree, header))
                table_add(chosen, VALUES(as_text(includes_name(header->path, header->is_system)),
                                         as_text(path), as_real((*row)->sums.seconds)));
    }
    return chosen;
}

static struct table *template_times(const struct time_trace *trace, int64_t limit)
{
    struct table *table = table_new("template instances wall_s");
    struct largest_rows rows = rollup_largest(trace->templates, MEASURE_SECONDS, limit);
    FOR_EACH (row, &rows)
        table_add(table, VALUES(as_text((*row)->label.name), as_count((*row)->instances),
                                as_real((*row)->sums.seconds)));
    return table;
}

static struct table *kernel_times(const struct time_trace *trace, int64_t limit)
{
    struct table *table = table_new("kernel name wall_s cicc_s ptxas_s");
    struct largest_rows rows = rollup_largest(trace->functions, MEASURE_SECONDS, limit);
    FOR_EACH (row, &rows) {
        const char *name = demangle_short((*row)->label.name);
        const struct tally *phases = (*row)->phases->of;
        table_add(table, VALUES(as_text(name), as_text(name), as_real((*row)->sums.seconds),
                                as_real(tally_usage(&phases[PHASE_CICC]).wall_s),
                                as_real(tally_usage(&phases[PHASE_PTXAS]).wall_s)));
    }
    short_names_in(table, "kernel");
    return table;
}

/* Of the PTX for several architectures, the largest. */
static const char *read_kept_ptx(const char *folder)
{
    struct strings names = folder_list(folder);
    const char *largest = NULL;
    FOR_EACH (name, &names)
        if (text_ends(*name, ".ptx") && file_size(path_join(folder, *name)) > file_size(largest))
            largest = path_join(folder, *name);
    return largest ? file_read(largest, LARGEST_PTX).data : NULL;
}

struct ticker {
    progress_function *progress;
    double started, told_s, usual_s;
};

static void tick(void *context)
{
    struct ticker *ticker = context;
    double passed_s = clock_monotonic() - ticker->started;
    if (!ticker->progress || passed_s < ticker->told_s + PROGRESS_S)
        return;
    ticker->told_s = passed_s;
    ticker->progress("  %s so far; without the timers it took %s", quantity_seconds(passed_s),
                     quantity_seconds(ticker->usual_s));
}

struct profile profile_take(const struct replay *replay, bool wants_timers,
                            progress_function *progress)
{
    const struct settings *settings = replay->unit->settings;
    const char *kept = scratch_build_path("kept"), *trace = scratch_build_path("times");
    bool has_timers =
        wants_timers &&
        text_contains(process_ask((const char *[]){replay->call.compiler, "--help", NULL}, NULL),
                      "--fdevice-time-trace");
    struct change timed = {0};
    folder_create(kept);
    strings_add_all(&timed.added, (const char *[]){"--keep", "--keep-dir", kept, NULL});
    if (settings->effective.device_debug <= 0)
        strings_add(&timed.added, "-lineinfo");
    if (has_timers)
        strings_add(&timed.added, text_format("--fdevice-time-trace=%s", trace));
    if (text_starts(settings->host_compiler, "gcc "))
        strings_add(&timed.added, "-Xcompiler=-ftime-report");
    struct profile profile = {.has_timers = has_timers};
    struct job job = replay_job(replay, &timed, &profile.attempt);
    job.while_running = tick;
    job.context = &(struct ticker){progress, clock_monotonic(), 0, replay->unit->usage.wall_s};
    replay_finish(&profile.attempt, scratch_build_run(&job));
    const char *ptx = read_kept_ptx(kept);
    if (!ptx && !profile.attempt.result.status && command_flag(&replay->command, "-ptx"))
        ptx = file_read(profile.attempt.output, LARGEST_PTX).data;
    if (ptx)
        profile.blame = blame_ptx(ptx, replay->call.cwd, settings->cuda_headers);
    profile.trace = text_format("%s.json", trace);
    folder_remove(kept);
    return profile;
}

/* gcc prints a report for each of its runs, and the last one compiles. */
static double host_phase_s(const char *output, const char *phase)
{
    const char *last = NULL;
    for (const char *at = output; (at = strstr(at, "Time variable")); at++)
        last = at;
    const char *line = last ? strstr(last, phase) : NULL;
    return line && strchr(line, ':') ? strtod(strchr(line, ':') + 1, NULL) : 0;
}

static void report_host(struct document *document, const struct attempt *attempt)
{
    const char *output = attempt->result.output;
    double host_s = attempt->costs->phases->of[PHASE_CC1PLUS].usage.wall_s;
    static const struct {
        const char *part, *timer;
    } timers[] = {{"parsing", "phase parsing"},
                  {"instantiating templates", "phase lang. deferred"},
                  {"optimising and making code", "phase opt and generate"}};
    struct rollup *timed = rollup_new(GROUPED(BY_KIND));
    for (size_t i = 0; i < COUNT_OF(timers); i++)
        rollup_add_to(timed, timers[i].part,
                      (struct sums){.seconds = host_phase_s(output, timers[i].timer)});
    if (timed->sums.seconds <= 0 || host_s < LARGE_SHARE * attempt->usage.wall_s)
        return;
    struct table *parts = table_new("part wall_s");
    struct largest_rows rows = rollup_largest(timed, MEASURE_SECONDS, UNKNOWN);
    /* gcc gives CPU time without the system's share. */
    FOR_EACH (row, &rows)
        table_add(parts, VALUES(as_text((*row)->label.name),
                                as_real((*row)->sums.seconds * host_s / timed->sums.seconds)));
    document_add_table(document, "host_times", parts, "wall_s=time,part=the host compiler's work");
}

/* Programs get every row, and people those that matter. */
static void add_times(struct document *document, const char *key, const struct table *table,
                      double least_s, const char *shown)
{
    document_add_table(document, key, table, NULL);
    if (table_number(table, 0, "wall_s") >= least_s)
        document_add_table(document, NULL, table_down_to(table, "wall_s", least_s), shown);
}

static void report_timers(struct document *document, const struct replay *replay,
                          const struct time_trace *trace, double least_s, int64_t limit)
{
    add_times(document, "kernel_times", kernel_times(trace, limit), least_s,
              "wall_s=timed,cicc_s=cicc,ptxas_s=ptxas,kernel=kernel or function");
    add_times(document, "header_times", table_head(header_times(trace, replay), (size_t)limit),
              least_s, "wall_s=in cicc,header");
    document_add_table(document, "template_times", template_times(trace, limit), NULL);
}

/* The recorded compile counts if it has the same parts, since the timers slow the second. */
static const struct rollup *kernels_of(const struct replay *replay, const struct attempt *attempt)
{
    const struct rollup *kernels = costs_of(replay->unit, GROUPED(BY_KERNEL, BY_KIND));
    return costs_named_s(kernels) > 0 ? kernels : attempt->costs;
}

static double making_code_s(const struct rollup *kernels)
{
    double seconds = 0;
    FOR_EACH (kernel, kernels)
        seconds += (*kernel)->sums.seconds - (*kernel)->phases->seconds[PHASE_CC1PLUS];
    return seconds;
}

/* A record that lacks the end of the front end gives all of cicc, which is an upper limit. */
static double front_end_s(const struct measurement *unit)
{
    struct recorded_steps steps = details_steps(unit);
    double seconds = 0;
    FOR_EACH (step, &steps)
        if (step->phase == PHASE_CICC)
            seconds += step->front_end_s > 0 ? step->front_end_s : step->usage.wall_s;
    return seconds;
}

const char *profile_report(struct document *document, const struct replay *replay, int64_t limit,
                           progress_function *progress)
{
    if (!measurement_is_cuda(replay->unit) || !measurement_is_nvcc(replay->unit))
        return "--recompile covers CUDA sources that nvcc compiles";
    struct profile profile = profile_take(replay, true, progress);
    const struct attempt *attempt = &profile.attempt;
    if (attempt->result.status)
        return text_format("the compile failed: %s",
                           replay_shown(replay->unit, scratch_build_complaint(&attempt->result)));
    const struct rollup *kernels = kernels_of(replay, attempt);
    struct time_trace trace = {0};
    if (profile.has_timers) {
        struct strings families = calls_kernel_families(kernels);
        progress("Reading its time trace, of %s", quantity_bytes((double)file_size(profile.trace)));
        trace = time_trace_read(profile.trace, &families, replay->unit->settings->cuda_headers,
                                front_end_s(replay->unit));
    }
    if (trace.error)
        return text_format("cannot read nvcc's time trace: %s", trace.error);
    calls_report(document, replay->unit, kernels, &trace, limit);
    culprits_report(document, &profile.blame, making_code_s(kernels), limit);
    if (!profile.blame.instructions &&
        attempt->kernels.count + (size_t)text_contains(attempt->settings->archs, "lto_"))
        document_say(document,
                     "This compile makes no PTX, so nothing can be charged to its lines.");
    report_host(document, attempt);
    if (profile.has_timers)
        report_timers(document, replay, &trace, SMALL_SHARE * attempt->usage.wall_s, limit);
    else
        document_say(
            document,
            "This toolkit cannot time headers, templates or kernels; CUDA 12.8 and later can.");
    return NULL;
}
