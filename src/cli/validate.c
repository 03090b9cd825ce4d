#include "validate/validate.h"

#include "base/names.h"
#include "base/path.h"
#include "cli/reader.h"
#include "cuda/find_nvcc.h"
#include "experiment/trial.h"
#include "record/machine.h"
#include "store/format.h"

#include <stdlib.h>
#include <sys/param.h>

enum { USUAL_RUNS = 5, COMPARED_COMPILES = 3, MOST_ROUNDS = 1000 };

/* The names that an option lists, with "all" written out. Fails on one that is not `known`. */
static struct strings chosen_names(const struct arguments *arguments, const char *option,
                                   const struct strings *known)
{
    struct strings lists = arguments_values(arguments, option),
                   names = strings_split(strings_join(&lists, ","), ", ");
    FOR_EACH (name, &names) {
        if (strings_contain(known, *name) || text_equal(*name, "all"))
            continue;
        const char *hint = suggest_hint(*name, known);
        cli_fail("%s cannot be '%s'%s", option, *name,
                 *hint ? hint : text_format("; use all, or any of: %s", strings_join(known, ", ")));
    }
    bool all_by_default = !names.count && arguments_value(arguments, "--all", NULL);
    return all_by_default || strings_contain(&names, "all") ? *known : names;
}

static void choose_workloads(struct validation *plan, const struct arguments *arguments)
{
    struct strings known = {0};
    for (const struct workload *workload = workloads; workload->name; workload++)
        strings_add(&known, workload->name);
    struct strings names = chosen_names(arguments, "--kernel", &known);
    for (const struct workload *workload = workloads; workload->name; workload++)
        if (names.count ? strings_contain(&names, workload->name) : workload->is_quick)
            *LIST_ADD(&plan->workloads) = *workload;
}

static void choose_variants(struct validation *plan, const struct arguments *arguments)
{
    struct strings known = {0};
    for (const struct flag_variant *variant = flag_variants; variant->name; variant++)
        strings_add(&known, variant->name);
    struct strings names = chosen_names(arguments, "--variant", &known);
    for (const struct flag_variant *variant = flag_variants; variant->name; variant++)
        if (strings_contain(&names, variant->name))
            *LIST_ADD(&plan->variants) = *variant;
}

static void choose_toolchains(struct validation *plan, const struct arguments *arguments)
{
    struct strings given = arguments_values(arguments, "--nvcc");
    if (!given.count) {
        struct nvcc_choice usual = find_nvcc(false);
        if (!usual.path)
            cli_fail("%s", usual.reason);
        strings_add(&given, usual.path);
    }
    FOR_EACH (name, &given) {
        struct named_toolkit toolkit = trial_find_toolkit(*name);
        const char *error = toolkit.error
                                ? toolkit.error
                                : plan_add_toolchain(plan, toolkit.nvcc, toolkit.version,
                                                     arguments_value(arguments, "--arch", NULL));
        if (error)
            cli_fail("%s", error);
    }
}

static struct validation make_plan(const struct arguments *arguments)
{
    struct validation plan = {
        .sources = plan_find_sources(), .driver = gpu_find_driver(), .progress = cli_progress};
    if (!plan.sources)
        cli_fail("the reference kernels are not in %s; install nvcc-trace with 'make install', or "
                 "run build/nvcc-trace in its source tree",
                 plan_installed_sources());
    choose_workloads(&plan, arguments);
    choose_variants(&plan, arguments);
    choose_toolchains(&plan, arguments);
    bool compares = plan.toolchains.count > 1 || plan.variants.count;
    plan.compiles = (size_t)arguments_within(arguments, "--compiles",
                                             compares ? COMPARED_COMPILES : 1, 1, MOST_ROUNDS);
    plan.runs = (size_t)arguments_within(arguments, "--runs", USUAL_RUNS, 1, MOST_ROUNDS);
    plan.jobs = (size_t)arguments_count(arguments, "--jobs", MAX(limits_cores(), 1));
    return plan;
}

static _Noreturn void fail_to_store(const char *database, const char *reason)
{
    cli_fail("cannot store the results in %s: %s; name another file with --db", database, reason);
}

/* A file of its own keeps these builds out of the user's reports, and from being `last`. It is
 * tried now, so that a mistake does not come out after minutes of work. */
static const char *choose_database(const struct reader *reader, const struct arguments *arguments)
{
    const char *database = arguments_value(arguments, "--db", NULL)
                               ? reader->path
                               : path_join(path_folder(reader->path), "validate.db");
    struct db *db = store_open_for_writing(database, STORE_SHARED, STORE_READER_WAIT_MS);
    db_close(db);
    if (db->error)
        fail_to_store(database, db->error);
    return database;
}

static int validate(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, PLAIN_FORMATS);
    struct validation plan = make_plan(arguments);
    const char *database = choose_database(&reader, arguments);
    struct validation_result result = validate_report(&reader.document, &plan, database);
    reader_finish(&reader);
    if (result.store_error)
        fail_to_store(database, result.store_error);
    return result.failed ? EXIT_CHECK_FAILED : EXIT_SUCCESS;
}

const struct cli_command command_validate = {
    .name = "validate",
    .summary = "Prove a toolkit, a GPU and the tracer on reference kernels, or compare toolkits",
    .example = "nvcc-trace validate --nvcc /usr/local/cuda-12.9 --nvcc /usr/local/cuda-13.0",
    .options =
        (const struct cli_option[]){
            {"--nvcc", "PATH", "an nvcc or a toolkit's folder; repeat it to compare"},
            {"--kernel", "LIST", "these programs, or all; by default a quick five"},
            {"--variant", "LIST", "also build as debug, lineinfo, ptxas-O1, cap, ptx, or all"},
            {"--all", NULL, "every kernel and every variant"},
            {"--arch", "ARCH", "such as sm_90; by default the GPU's, or sm_80 without one"},
            {"--compiles", "N", "compile each file N times; by default 3 to compare, else 1"},
            {"--runs", "N", "run each program N times, in turn; by default 5"},
            {"--jobs", "N", "compile N files at once; by default one for each core"},
            {"--db", "FILE",
             "store the results here, not in validate.db beside the usual database"},
            OPTION_FORMAT,
            {0}},
    .run = validate,
};
