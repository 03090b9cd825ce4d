#include "validate/tracer.h"

#include "base/file.h"
#include "base/json.h"
#include "findings/findings.h"
#include "store/read.h"
#include "trace/preload.h"
#include "validate/oracles.h"

#include <string.h>

/* clang has no separate assembler, so `as` is not required. */
#define REQUIRED_PHASES "preprocess cudafe++ cicc ptxas fatbinary cc1plus nvlink link"

/* Between them, two calls have each recorded flag both set and unset. */
#define FLAGGED_OPTIONS "-O2 -g -lineinfo -use_fast_math -maxrregcount=200 -Xptxas -O2,-v"
#define FLAGGED_RECORD \
    "host_opt=2 host_debug=1 lineinfo=1 fast_math=1 maxrregcount=200 ptxas_opt=2 device_debug=0"
#define PLANTED_RECORD "host_opt=3 host_debug=0 fast_math=0 maxrregcount=0 device_debug=1"

/* A busy machine can hold up any one step between nvcc's clock and ours. */
enum { TIMING_ATTEMPTS = 3, LARGEST_CSV = 1024 * 1024 };

/* One compile, and its record. */
struct specimen {
    const char *database, *output;
    struct job job;
    struct job_result result;
    struct history *history;
};

static struct specimen specimen_new(const struct validation *plan,
                                    const struct toolchain *toolchain, bool is_traced,
                                    const char *options)
{
    struct specimen specimen = {.database = is_traced ? scratch_build_path("check.db") : NULL,
                                .output = scratch_build_path("check.o")};
    specimen.job = plan_nvcc_job(plan, toolchain, false, specimen.database, options);
    strings_add_all(&specimen.job.argv, (const char *[]){"-o", specimen.output, NULL});
    return specimen;
}

static struct check_result failed_compile(const struct specimen *specimen)
{
    return (struct check_result){
        false, text_format("the compile failed: %s", scratch_build_complaint(&specimen->result))};
}

static struct check_result judge_phases(const struct table *steps)
{
    struct strings required = strings_split(REQUIRED_PHASES, " "), seen = {0};
    FOR_EACH_ROW (row, steps)
        strings_add(&seen, table_text(steps, row, "phase"));
    struct strings missing = strings_without(&required, &seen);
    if (!missing.count)
        return (struct check_result){true, strings_join(&required, " ")};
    return (struct check_result){false, text_format("not seen: %s%s%s", strings_join(&missing, " "),
                                                    preload_trouble() ? "; " : "",
                                                    preload_trouble() ? preload_trouble() : "")};
}

/* A shared library from the device-linked program takes every step in one call. */
static void check_steps(const struct validation *plan, const struct toolchain *toolchain,
                        struct check_result *phases, struct check_result *times)
{
    const char *csv = scratch_build_path("times.csv");
    struct specimen timed =
        specimen_new(plan, toolchain, true,
                     "-O3 -rdc=true -shared -Xcompiler -fPIC integrate.cu common/integrands.cu");
    strings_add_all(&timed.job.argv, (const char *[]){"--time", csv, NULL});
    timed.result = scratch_build_run(&timed.job);
    if (timed.result.status) {
        *phases = *times = failed_compile(&timed);
        return;
    }
    struct db *db = store_open_for_reading(timed.database);
    struct table *steps = db_query(db, "SELECT phase, wall_s, cpu_s FROM phases", NO_VALUES);
    db_close(db);
    *phases = judge_phases(steps);
    *times = oracle_times(steps, file_read(csv, LARGEST_CSV).data);
}

static struct check_result judge_flags(const struct specimen *specimen, const char *expected,
                                       const struct toolchain *toolchain)
{
    if (specimen->result.status)
        return failed_compile(specimen);
    struct table *call = db_query(specimen->history->db, "SELECT * FROM calls", NO_VALUES);
    struct strings wanted = strings_split(expected, " ");
    FOR_EACH (setting, &wanted) {
        const char *column = text_copy_n(*setting, strcspn(*setting, "="));
        const struct value *value = table_cell(call, 0, column);
        const char *got = value->type
                              ? text_or(value->text, text_format("%lld", (long long)value->integer))
                              : "unknown";
        if (!text_equal(got, strchr(*setting, '=') + 1))
            return (struct check_result){
                false, text_format("%s was asked for, but the record has %s", *setting, got)};
    }
    struct strings archs = json_strings(table_text(call, 0, "archs"));
    if (archs.count != toolchain->archs.count || strings_without(&archs, &toolchain->archs).count)
        return (struct check_result){false, text_format("%s was asked for, but the record has %s",
                                                        strings_join(&toolchain->archs, " "),
                                                        strings_join(&archs, " "))};
    return (struct check_result){true, "recorded as given"};
}

static struct check_result judge_registers(const struct specimen *traced,
                                           const struct specimen *untraced)
{
    if (traced->result.status || untraced->result.status)
        return failed_compile(traced->result.status ? traced : untraced);
    return oracle_registers(
        db_query(traced->history->db, "SELECT name, arch, registers FROM kernels", NO_VALUES),
        untraced->result.output);
}

static struct check_result judge_code(const struct specimen *traced,
                                      const struct specimen *untraced)
{
    if (traced->result.status || untraced->result.status)
        return failed_compile(traced->result.status ? traced : untraced);
    return oracle_device_code(traced->output, untraced->output);
}

/* The evidence of device-debug, or NULL. The user's config must not silence it. */
static const char *debug_evidence(const struct specimen *specimen)
{
    struct config config = config_defaults();
    const struct recorded_build *build = build_find(specimen->history, "last", NULL);
    if (!build)
        return NULL;
    struct finding_list found =
        findings_collect((struct inquiry){.scope = scope_of_build(build), .config = &config});
    FOR_EACH (finding, &found)
        if (finding->id == FINDING_DEVICE_DEBUG)
            return finding_evidence(finding);
    return NULL;
}

static struct check_result judge_planted(const struct specimen *planted,
                                         const struct specimen *clean)
{
    if (planted->result.status || clean->result.status)
        return failed_compile(planted->result.status ? planted : clean);
    const char *false_alarm = debug_evidence(clean);
    if (false_alarm)
        return (struct check_result){false,
                                     text_format("found where none was planted: %s", false_alarm)};
    if (!text_contains(debug_evidence(planted), "NVCC_APPEND_FLAGS"))
        return (struct check_result){false, "a -G in NVCC_APPEND_FLAGS was not found there"};
    return (struct check_result){true, "found, and traced to NVCC_APPEND_FLAGS"};
}

static void add(struct table *checks, const struct toolchain *toolchain, const char *check,
                struct check_result verdict)
{
    table_add(checks,
              VALUES(as_text(toolchain->name), as_text(check),
                     as_text(verdict.passed ? "passed" : "failed"), as_text(verdict.detail)));
}

static void check_records(struct table *checks, const struct validation *plan,
                          const struct toolchain *toolchain)
{
    enum { TRACED, UNTRACED, PLANTED, COUNT };
    struct specimen all[COUNT] = {
        specimen_new(plan, toolchain, true, FLAGGED_OPTIONS " -c photon.cu"),
        specimen_new(plan, toolchain, false, FLAGGED_OPTIONS " -c photon.cu"),
        specimen_new(plan, toolchain, true, "-O3 -c common/integrands.cu"),
    };
    const char *appended = text_from_env("NVCC_APPEND_FLAGS");
    strings_add(&all[PLANTED].job.settings,
                text_format("NVCC_APPEND_FLAGS=%s -G", text_or(appended, "")));
    struct job jobs[COUNT] = {all[TRACED].job, all[UNTRACED].job, all[PLANTED].job};
    const struct job_result *results = scratch_build_run_all(jobs, COUNT, plan->jobs, NULL);
    for (size_t i = 0; i < COUNT; i++)
        all[i].result = results[i];
    all[TRACED].history = history_open(all[TRACED].database, 0);
    all[PLANTED].history = history_open(all[PLANTED].database, 0);
    struct check_result flags = judge_flags(&all[TRACED], FLAGGED_RECORD, toolchain);
    add(checks, toolchain, "flags",
        flags.passed ? judge_flags(&all[PLANTED], PLANTED_RECORD, toolchain) : flags);
    add(checks, toolchain, "registers", judge_registers(&all[TRACED], &all[UNTRACED]));
    add(checks, toolchain, "device code", judge_code(&all[TRACED], &all[UNTRACED]));
    add(checks, toolchain, "planted -G", judge_planted(&all[PLANTED], &all[TRACED]));
    history_close(all[TRACED].history);
    history_close(all[PLANTED].history);
}

void tracer_check(struct table *checks, const struct validation *plan,
                  const struct toolchain *toolchain)
{
    plan->progress("Checking the tracer with CUDA %s", toolchain->name);
    /* ptxas must run for these checks, even where the GPU is so new that it gets only PTX. */
    struct toolchain with_ptxas = *toolchain;
    with_ptxas.archs = (struct strings){0};
    FOR_EACH (arch, &toolchain->archs)
        strings_add_once(&with_ptxas.archs, text_replace(*arch, "compute_", "sm_"));

    struct check_result phases = {.passed = true}, times = {0};
    for (int attempt = 0; attempt < TIMING_ATTEMPTS && phases.passed && !times.passed; attempt++)
        check_steps(plan, &with_ptxas, &phases, &times);
    add(checks, toolchain, "phases", phases);
    add(checks, toolchain, "times", times);
    check_records(checks, plan, &with_ptxas);
}
