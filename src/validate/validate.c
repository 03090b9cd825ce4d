#include "validate/validate.h"

#include "base/path.h"
#include "base/quantity.h"
#include "compare/run_times.h"
#include "validate/runs.h"
#include "validate/scores.h"
#include "validate/tracer.h"

struct failure_count {
    struct table *failures; /* stage, build, subject, reason */
    long long checks, builds, runs;
    long long failed_checks, failed_builds, failed_runs;
};

static void add_failure(struct failure_count *tally, const char *stage, const char *build,
                        const char *subject, const char *reason)
{
    table_add(tally->failures,
              VALUES(as_text(stage), as_text(build), as_text(subject), as_text(reason)));
}

static struct failure_count tally_of(const struct validation *plan, const struct table *checks,
                                     const struct setup_list *setups)
{
    struct failure_count tally = {.failures = table_new("stage build subject reason"),
                                  .checks = (long long)checks->rows.count};
    FOR_EACH_ROW (row, checks) {
        if (text_equal(table_text(checks, row, "result"), "passed"))
            continue;
        tally.failed_checks++;
        add_failure(&tally, "check", table_text(checks, row, "toolkit"),
                    table_text(checks, row, "check"), table_text(checks, row, "detail"));
    }
    FOR_EACH (setup, setups) {
        for (size_t i = 0; i < plan->workloads.count; i++) {
            const struct fate *fate = &setup->fates[i];
            const char *error = fate->build_error ? fate->build_error : fate->run_error;
            tally.builds++;
            tally.runs += fate->results != NULL;
            tally.failed_builds += fate->build_error != NULL;
            tally.failed_runs += fate->run_error != NULL;
            if (error)
                add_failure(&tally, fate->build_error ? "build" : "run", setup->label,
                            plan->workloads.items[i].name, error);
        }
    }
    return tally;
}

static const char *stage_word(long long count, long long failed)
{
    if (failed)
        return "failed";
    return count ? "passed" : "skipped";
}

static const char *sentence_of(const struct validation *plan, const struct failure_count *tally)
{
    const char *why_not = plan->driver.gpus.count ? "nothing was built" : "there is no GPU";
    if (!plan->driver.gpus.count && plan->driver.problem)
        why_not = text_format("no GPU can be used (%s)", plan->driver.problem);
    const char *success = tally->runs ? "Passed" : "Built, but not run";
    const char *runs = tally->runs ? text_format("%lld of %lld gave the right results on the GPU",
                                                 tally->runs - tally->failed_runs, tally->runs)
                                   : text_format("the runs were skipped, as %s", why_not);
    return text_format("%s: %lld of %lld checks of the tracer hold; %lld of %s built; %s.",
                       tally->failures->rows.count ? "FAILED" : success,
                       tally->checks - tally->failed_checks, tally->checks,
                       tally->builds - tally->failed_builds, quantity_of(tally->builds, "program"),
                       runs);
}

static void add_summary(struct document *document, const struct validation *plan,
                        const struct failure_count *tally, const char *database)
{
    const char *success = tally->runs ? "passed" : "runs-skipped";
    const char *verdict = tally->failures->rows.count ? "failed" : success;
    struct table *summary = table_new("verdict sentence tracer builds runs database");
    table_add(summary,
              VALUES(as_text(verdict), as_text(sentence_of(plan, tally)),
                     as_text(stage_word(tally->checks, tally->failed_checks)),
                     as_text(stage_word(tally->builds, tally->failed_builds)),
                     as_text(stage_word(tally->runs, tally->failed_runs)), as_text(database)));
    document_add_object(document, "summary", summary);
    document_lead(document, "%s", sentence_of(plan, tally));
    const struct table *failures = tally->failures;
    document_add_table(document, "failures", failures, NULL);
    FOR_EACH_ROW (row, failures)
        document_say(document, "Failed %s, %s with %s: %s", table_text(failures, row, "stage"),
                     table_text(failures, row, "subject"), table_text(failures, row, "build"),
                     table_text(failures, row, "reason"));
}

static struct table *describe_builds(const struct setup_list *setups)
{
    struct table *builds = table_new("id label toolkit_version nvcc flags arch gpu driver sm_mhz "
                                     "memory_mhz");
    FOR_EACH (setup, setups) {
        const struct flag_variant *variant = setup->variant;
        const char *archs = strings_join(&setup->toolchain->archs, " ");
        table_add(
            builds,
            VALUES(as_text(setup->build_id), as_text(setup->label),
                   as_text(setup->toolchain->version), as_text(setup->toolchain->nvcc),
                   as_text(variant ? variant->flags : NULL),
                   as_text(variant && variant->is_ptx_only ? text_replace(archs, "sm_", "compute_")
                                                           : archs)));
        struct run_conditions conditions = timings_conditions(setup->db, setup->build_id);
        table_set(builds, VALUES(named("gpu", as_text(conditions.gpu)),
                                 named("driver", as_text(conditions.driver)),
                                 named("sm_mhz", as_count(conditions.sm_mhz)),
                                 named("memory_mhz", as_count(conditions.memory_mhz))));
    }
    return builds;
}

static void add_remarks(struct document *document, const struct validation *plan,
                        const struct setup_list *setups, const char *throttling)
{
    struct strings remarks = {0};
    struct strings variables = strings_split("NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS", " ");
    FOR_EACH (name, &variables)
        if (text_from_env(*name))
            strings_add(&remarks, text_format("Every compile also got %s from %s.",
                                              text_from_env(*name), *name));
    FOR_EACH (setup, setups)
        for (size_t i = 0; i < plan->workloads.count; i++)
            FOR_EACH (what, &setup->fates[i].skipped)
                strings_add_once(&remarks,
                                 text_format("With CUDA %s, %s skipped %s.", setup->toolchain->name,
                                             plan->workloads.items[i].name, *what));
    if (throttling)
        strings_add(&remarks, text_format("The GPU's clock was held down by: %s.", throttling));
    struct table *table = table_new("remark");
    FOR_EACH (remark, &remarks) {
        table_add(table, VALUES(as_text(*remark)));
        document_say(document, "%s", *remark);
    }
    document_add_table(document, "remarks", table, NULL);
}

static void add_scores(struct document *document, const struct validation *plan,
                       const struct setup_list *setups, const struct scores *scores)
{
    FOR_EACH (setup, setups)
        if (setup->base)
            document_say(document, "%s", scores_sum_up(scores, setup));
    document_add_table(document, "kernels", scores->rows,
                       setups->count > 1 ? SCORES_COMPARED : SCORES_ALONE);
    document->main_table = scores->rows;
    document_say(document, "'compile' is CPU time, the median of %zu%s.%s", plan->compiles,
                 plan->driver.gpus.count ? text_format("; 'run' is the median of %s",
                                                       quantity_of((long long)plan->runs, "round"))
                                         : "",
                 setups->count > 1 ? " '~' marks a change within the noise." : "");
}

static void add_builds(struct document *document, const struct table *builds, const char *database)
{
    FOR_EACH_ROW (row, builds) {
        if (!table_text(builds, row, "gpu"))
            continue;
        document_say(document, "Run on %s, driver %s.", table_text(builds, row, "gpu"),
                     table_text(builds, row, "driver"));
        break;
    }
    document_add_table(document, "builds", builds,
                       "id,label=build,arch,flags,sm_mhz=MHz,memory_mhz=memory MHz");
    if (database)
        document_say(document, "Stored. To compare two: nvcc-trace diff --db %s BEFORE AFTER",
                     text_shell_word(path_shown(database)));
}

struct validation_result validate_report(struct document *document, const struct validation *plan,
                                         const char *database)
{
    struct table *checks = table_new(TRACER_COLUMNS);
    FOR_EACH (toolchain, &plan->toolchains)
        tracer_check(checks, plan, toolchain);
    struct setup_list setups = setups_build(plan);
    const char *throttling = plan->driver.gpus.count ? runs_make(plan, &setups) : NULL;

    struct scores *scores = scores_collect(plan, &setups);
    struct table *builds = describe_builds(&setups);
    struct failure_count tally = tally_of(plan, checks, &setups);
    const char *store_error = setups_store(&setups, database);
    database = store_error ? NULL : database;

    add_summary(document, plan, &tally, database);
    add_scores(document, plan, &setups, scores);
    add_remarks(document, plan, &setups, throttling);
    document_add_table(document, "checks", checks, "toolkit,check,result,detail");
    add_builds(document, builds, database);
    return (struct validation_result){tally.failures->rows.count > 0, store_error};
}
