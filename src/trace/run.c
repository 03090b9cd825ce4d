#include "trace/run.h"

#include "base/clock.h"
#include "base/proc.h"
#include "base/process.h"
#include "shims/loadable.h"
#include "store/damage.h"
#include "store/format.h"
#include "store/spool.h"
#include "trace/build.h"
#include "trace/call.h"
#include "trace/child.h"
#include "trace/interrupt.h"
#include "trace/killed.h"
#include "trace/machine.h"
#include "trace/preload.h"
#include "trace/restart.h"
#include "trace/scratch.h"
#include "trace/unseen.h"

#include <stdlib.h>
#include <unistd.h>

/* The probe's link must last as long as the build, so this takes a scratch folder only then. */
static const char *preload_for_build(const char *database, struct scratch *scratch,
                                     struct problem_list *problems)
{
    struct problem_list without_folder = {0};
    const char *preload = preload_setting(NULL, &without_folder);
    if (preload)
        return preload;
    *scratch = scratch_create(database, problems);
    return preload_setting(scratch->folder, problems);
}

/* For a sanitized program that a static one starts, out of the probe's sight. */
static const char *asan_setting(void)
{
    const char *asan = text_from_env("ASAN_OPTIONS");
    return text_format("ASAN_OPTIONS=%s%sverify_asan_link_order=0", asan ? asan : "",
                       asan ? ":" : "");
}

/* A run that is killed leaves only this. Its problems wait for the end. */
static void save_start(struct record *record, const char *database)
{
    uint64_t process = hash_number(proc_space(), getpid());
    record->run = (struct build_run){.id = hash_number(process, (int64_t)(clock_monotonic() * 1e9)),
                                     .started_at = record->build.started_at};
    struct record start = {.build = record->build, .run = record->run, .commits = record->commits};
    spool_save(spool_open_main(database), database, &start);
}

static void save_end(struct record *record, const char *database, const struct child *child,
                     const struct unseen_watch *watch)
{
    record->run.ended_at = record->build.ended_at = child->started_at + child->wall_s;
    record->run.exit_status = process_exit_code(child->wait_status);
    record->run.interrupted = interrupt_ended(child, &(struct process_list){0});
    struct db *db = spool_open_main(database);
    if (watch)
        unseen_collect(watch, db, record);
    /* The build is over, so there is time to check a copy, and later readers need not. */
    damage_check_copy(db);
    damage_note_home(db);
    build_describe_end(&record->build, db);
    spool_save(db, database, record);
}

struct run_result trace_run(const struct strings *argv, const char *label)
{
    child_guard(argv->items[0], argv);
    const char *program = process_find(argv->items[0]);
    if (trace_is_disabled() || !program)
        child_exec_plain();

    const char *database = store_default_path();
    struct strings settings = {0};
    struct scratch scratch = {0};
    struct record record = {.build = build_of_run(argv, label, &settings)};
    build_ask_git(&record);
    record.build.started_at = record.build.ended_at = clock_unix();
    /* How a part of an outer run ends is for that one to judge. */
    bool is_inner = build_is_inside_run() && !label;
    struct unseen_watch watch;
    if (!is_inner) {
        save_start(&record, database);
        watch = unseen_watch();
    }
    /* The build changes folders, and a relative name would give each one a database. */
    strings_add(&settings, text_format("NVCC_TRACE_DB=%s", database));
    const char *preload = preload_for_build(database, &scratch, &record.problems);
    bool refuses_probe = loadable_check(program) == LOADABLE_REFUSES;
    unseen_note_first(program, argv, refuses_probe);
    if (preload && !refuses_probe) {
        restart_prepare(&settings, preload, database);
        strings_add(&settings, asan_setting());
    }
    struct child child = child_start(argv, &settings, false);
    child_wait(&child, NULL);
    scratch_remove(&scratch);
    killed_sweep();
    save_end(&record, database, &child, is_inner ? NULL : &watch);
    return (struct run_result){child.wait_status, is_inner ? NULL : record.build.id,
                               child.started_at, child.wall_s};
}
