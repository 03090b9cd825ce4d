#include "validate/setup.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "store/format.h"
#include "store/merge.h"
#include "store/read.h"
#include "store/timing.h"

#define HOST_SOURCES "common/harness.cpp common/reference.cpp"

/* Calls of nvcc that run side by side. */
struct batch {
    struct {
        LIST_OF(struct job);
    } jobs;
    struct {
        LIST_OF(struct purpose);
    } purposes;
};

struct purpose {
    const struct setup *setup;
    const char *source;
};

const char *workload_source(const struct workload *workload)
{
    return text_format("%s.cu", workload->name);
}

const char *setup_object(const struct setup *setup, const char *source)
{
    return text_format("%s/%s.o", setup->folder, path_stem(source));
}

const char *setup_program(const struct setup *setup, const struct workload *workload)
{
    return path_join(setup->folder, workload->name);
}

static struct strings sources_of(const struct workload *workload)
{
    struct strings sources = {0};
    strings_add_all(&sources, (const char *[]){workload->baseline_source, NULL});
    strings_add_all(&sources,
                    (const char *[]){workload_source(workload), workload->linked_source, NULL});
    strings_add_all(&sources, strings_split(HOST_SOURCES, " ").items);
    return sources;
}

static struct setup setup_new(const struct validation *plan, const struct toolchain *toolchain,
                              const struct flag_variant *variant)
{
    const char *folder = scratch_build_path("build");
    folder_create(folder);
    return (struct setup){.toolchain = toolchain,
                          .variant = variant,
                          .label = variant ? text_format("%s-%s", toolchain->name, variant->name)
                                           : toolchain->name,
                          .folder = path_canonical(folder),
                          .database = path_join(folder, "trace.db"),
                          .fates = arena_alloc(plan->workloads.count * sizeof(struct fate))};
}

/* A variant is compared with its toolkit's release build, and that with the first toolkit's. */
static struct setup_list list_setups(const struct validation *plan)
{
    struct setup_list setups = {0};
    FOR_EACH (toolchain, &plan->toolchains) {
        *LIST_ADD(&setups) = setup_new(plan, toolchain, NULL);
        FOR_EACH (variant, &plan->variants)
            *LIST_ADD(&setups) = setup_new(plan, toolchain, variant);
    }
    const struct setup *release = NULL;
    FOR_EACH (setup, &setups) {
        setup->base = setup->variant || !release ? release : setups.items;
        release = setup->variant ? release : setup;
    }
    return setups;
}

static struct job *add_job(struct batch *batch, const struct validation *plan,
                           struct purpose purpose, const char *output)
{
    const struct setup *setup = purpose.setup;
    const struct flag_variant *variant = setup->variant;
    *LIST_ADD(&batch->purposes) = purpose;
    struct job *job = LIST_ADD(&batch->jobs);
    *job = plan_nvcc_job(plan, setup->toolchain, variant && variant->is_ptx_only, setup->database,
                         text_format("-O3 %s", variant ? variant->flags : ""));
    /* The output folder is a new one each time, so it cannot name the series. */
    strings_add(&job->settings,
                text_format("NVCC_TRACE_SERIES=validate %s", variant ? variant->name : "release"));
    strings_add_all(&job->argv, (const char *[]){"-o", output, NULL});
    job->announcement = text_format("%s: %s", setup->label, path_base(output));
    return job;
}

/* A failure counts against every program that holds the source. */
static void run_batch(const struct batch *batch, const struct validation *plan)
{
    const struct job_result *result =
        scratch_build_run_all(batch->jobs.items, batch->jobs.count, plan->jobs, plan->progress);
    FOR_EACH (purpose, &batch->purposes) {
        for (size_t i = 0; result->status && i < plan->workloads.count; i++) {
            struct strings sources = sources_of(&plan->workloads.items[i]);
            if (strings_contain(&sources, purpose->source))
                purpose->setup->fates[i].build_error = scratch_build_complaint(result);
        }
        result++;
    }
}

/* Each source goes through all setups before the next, so a drift of the machine hits all alike.
 * Later rounds only add timings, which host sources do not need. */
static void compile_round(const struct validation *plan, const struct setup_list *setups,
                          size_t round)
{
    struct batch batch = {0};
    struct strings done = strings_split(round ? HOST_SOURCES : "", " ");
    FOR_EACH (workload, &plan->workloads) {
        struct strings all = sources_of(workload), sources = strings_without(&all, &done);
        strings_add_all(&done, sources.items);
        for (size_t turn = 0; turn < sources.count * setups->count; turn++) {
            const char *source = sources.items[turn / setups->count];
            const struct setup *setup = &setups->items[(turn + round) % setups->count];
            if (round && !file_exists(setup_object(setup, source)))
                continue;
            bool is_relocatable = workload->linked_source && text_ends(source, ".cu");
            struct job *job =
                add_job(&batch, plan, (struct purpose){setup, source}, setup_object(setup, source));
            strings_add_all(&job->argv,
                            (const char *[]){is_relocatable ? "-dc" : "-c", source, NULL});
        }
    }
    run_batch(&batch, plan);
}

static void link_programs(const struct validation *plan, const struct setup_list *setups)
{
    struct batch batch = {0};
    FOR_EACH (workload, &plan->workloads) {
        struct strings sources = sources_of(workload);
        FOR_EACH (setup, setups) {
            if (setup->fates[workload - plan->workloads.items].build_error)
                continue;
            struct job *job =
                add_job(&batch, plan, (struct purpose){setup, workload_source(workload)},
                        setup_program(setup, workload));
            FOR_EACH (source, &sources)
                strings_add(&job->argv, setup_object(setup, *source));
            strings_add(&job->argv, "-ldl");
        }
    }
    run_batch(&batch, plan);
}

struct setup_list setups_build(const struct validation *plan)
{
    struct setup_list setups = list_setups(plan);
    double started_at = clock_unix();
    for (size_t round = 0; round < plan->compiles; round++) {
        plan->progress("Compiling, round %zu of %zu", round + 1, plan->compiles);
        compile_round(plan, &setups, round);
    }
    plan->progress("Linking");
    link_programs(plan, &setups);
    FOR_EACH (setup, &setups) {
        /* The builds ran in turns, so none is really the newest. This makes `last` the first, which
         * is the one that `diff` should take from a database file. */
        started_at -= 0.001;
        setup->db = store_open_for_reading(setup->database);
        setup->build_id = timing_name_build(setup->db, setup->label, started_at);
    }
    return setups;
}

const char *setups_store(const struct setup_list *setups, const char *path)
{
    struct db *db = store_open_for_writing(path, STORE_SHARED, STORE_READER_WAIT_MS);
    FOR_EACH (setup, setups) {
        db_close(setup->db);
        if (setup->db->error)
            db_fail(db, setup->db->error_code, setup->db->error);
        if (setup->build_id)
            store_merge(db, setup->database);
    }
    db_close(db);
    return db->error;
}
