#include "trace/call.h"

#include "base/file.h"
#include "base/path.h"
#include "record/build.h"
#include "record/collect.h"
#include "record/units.h"
#include "shims/event.h"
#include "store/spool.h"
#include "trace/guard.h"
#include "trace/killed.h"
#include "trace/plan.h"
#include "trace/preload.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Adds the problem `left-over` to a call whose run has ended. */
static void mark_left_over(struct problem_list *problems)
{
    if (build_run_has_ended())
        *LIST_ADD(problems) = (struct problem){
            PROBLEM_LEFT_OVER,
            "the caller was left running by a run that had ended before this call"};
}

bool trace_is_disabled(void)
{
    const char *value = text_from_env("NVCC_TRACE_DISABLE");
    return value && !text_among(value, "0 no No NO false False FALSE off Off OFF");
}

/* Running out of memory halfway would leave a scratch folder behind, and record nothing. */
static bool has_too_little_memory(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < 16L * 1024 * 1024;
}

static bool may_have_filled_disk(const struct plan *plan, const struct child *child,
                                 const struct scratch *scratch)
{
    return text_equal(plan->watch.intermediates, "keep") && WIFEXITED(child->wait_status) &&
           child->wait_status && !child->interrupted && plan_disk_is_tight(scratch);
}

static bool is_compiler(const struct invocation *call)
{
    return (call->cache || !call->is_launcher) && !text_starts(file_read(call->path, 2).data, "#!");
}

static const char *name_of(const struct record *record)
{
    const struct unit *first = record->units.count ? record->units.items : NULL;
    const char *path = first ? text_or(first->source, first->output) : NULL;
    return path ? path_base(path) : "call";
}

/* Both mostly wait for the disk, so they run side by side. */
static void save_and_clean_up(struct db *db, const char *database, struct record *record,
                              const struct scratch *scratch)
{
    pid_t cleaner = record->intermediates && !db->error ? fork() : -1;
    if (cleaner <= 0)
        scratch_remove(scratch);
    if (cleaner == 0)
        _exit(EXIT_SUCCESS);
    spool_save(db, database, record);
    if (cleaner > 0)
        waitpid(cleaner, NULL, 0);
}

_Noreturn void trace_call(const struct invocation *call)
{
    child_guard(call->path, &call->argv);
    /* An outer wrapper is already recording this call. */
    if (trace_is_disabled() || call->role == PROGRAM_UNKNOWN || file_exists(getenv(ENV_EVENTS)) ||
        has_too_little_memory())
        child_exec_plain();

    struct record record = {0};
    mark_left_over(&record.problems);
    const char *database = build_database();
    struct ledger ledger = guard_wait(&call->command, database, &record);
    /* A call within this one would wait for the share that this one holds. */
    if (ledger.fd >= 0)
        setenv(ENV_MEMORY, "off", true);
    killed_sweep();
    struct scratch scratch = scratch_create(database, &record.problems);
    const char *preload = scratch.folder ? preload_setting(scratch.folder, &record.problems) : NULL;
    struct plan plan = plan_call(call, &scratch, preload, false);
    /* Steps that lose their parent become our children, so that their end is seen. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct child child = child_start(&plan.argv, &plan.settings, is_compiler(call));
    collect_start(&record, call);
    if (scratch.folder && units_are_ranked(&record, &call->command))
        killed_prepare(&scratch, &record, &child, database);
    child_wait(&child, scratch.events);
    if (may_have_filled_disk(&plan, &child, &scratch)) {
        *LIST_ADD(&record.problems) = (struct problem){
            "disk-full",
            "the temporary folder filled up, so the compile was run again without --keep"};
        scratch_clear(&scratch);
        plan = plan_call(call, &scratch, preload, true);
        child = child_start(&plan.argv, &plan.settings, is_compiler(call));
        child_wait(&child, scratch.events);
    }

    ledger_leave(&ledger);
    struct db *db = spool_open_main(database);
    if (collect_end(&record, call, &plan.watch, &child, &scratch, db)) {
        killed_cancel(&scratch);
        scratch_hand_over(&scratch, name_of(&record), &record.problems);
        save_and_clean_up(db, database, &record, &scratch);
    } else {
        scratch_remove(&scratch);
    }
    child_exit_alike(child.wait_status);
}
