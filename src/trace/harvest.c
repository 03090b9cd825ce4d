#include "trace/harvest.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/proc.h"
#include "base/process.h"
#include "shims/surroundings.h"
#include "store/recall.h"
#include "store/spool.h"

#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define FOLDER "jit"

enum { PAUSE_MS = 250, LARGEST_RUNNING = 4 << 20, NAMED = 3 };

struct harvest harvest_open(const char *scratch, const char *database, struct record *run,
                            struct strings *settings)
{
    struct harvest harvest = {.database = database, .run = run};
    if (scratch && mkdir(path_join(scratch, FOLDER), 0700) == 0) {
        harvest.folder = path_join(scratch, FOLDER);
        strings_add(settings, text_format(ENV_JIT "=%s", harvest.folder));
    }
    return harvest;
}

static size_t count_sighting(struct harvest *harvest, const char *what)
{
    ARENA_LASTING;
    return ++*hash_map_at(&harvest->seen, hash_text(0, what));
}

/* Each compile of a build is a target of its own, so that one that is repeated counts every time.
 * Another run may be part of the same build. */
static void number_output(struct harvest *harvest, struct unit *unit, struct db *db)
{
    const char *first = unit->project_output;
    do {
        size_t times = count_sighting(harvest, first);
        unit->project_output = times > 1 ? text_format("%s.%zu", first, times) : first;
        unit->output = path_join(unit->root, unit->project_output);
    } while (recall_build_has_output(db, harvest->run->build.id, unit->output));
}

/* `stopped` is the build, if its end cut the compile short. */
static void save(struct harvest *harvest, const struct jit_compile *compile,
                 const struct child *stopped)
{
    struct db *db = spool_open_main(harvest->database);
    struct record record = jit_record(compile, harvest->run, db, &harvest->ptx_sizes);
    struct unit *unit = record.units.items;
    number_output(harvest, unit, db);
    if (stopped) {
        unit->outcome = UNIT_FAILED;
        record.interrupted = true;
        record.exit_status = record.steps.items[record.steps.count - 1].exit_status =
            process_exit_code(stopped->wait_status);
    }
    spool_save(db, harvest->database, &record);
}

/* The pids of another namespace tell nothing here. */
static bool has_died(const struct jit_compile *compile)
{
    struct proc process = proc_read(compile->pid);
    return compile->pid_space == surroundings_file_identity(JIT_PID_SPACE) &&
           (!*process.start || process.has_ended);
}

static void take_done(struct harvest *harvest, const char *path)
{
    struct bytes file = file_map(path);
    struct jit_compile compile;
    if (jit_read(file, &compile) && compile.calls.count)
        save(harvest, &compile, NULL);
    file_unmap(file);
    unlink(path);
}

/* A compile whose process was killed is taken to have gone on until now. The unlink fails for one
 * that has ended and been renamed since the folder was listed. */
static void take_if_cut_short(struct harvest *harvest, const char *path,
                              const struct child *stopped)
{
    struct jit_compile compile;
    if (!jit_read(file_read(path, LARGEST_RUNNING), &compile) || !(stopped || has_died(&compile)) ||
        unlink(path) != 0)
        return;
    jit_cut_short(&compile, clock_unix());
    save(harvest, &compile, stopped);
}

static void look_at_library(struct harvest *harvest, const char *link)
{
    const char *library = text_or(path_link(link), "");
    struct db *db = spool_open_main(harvest->database);
    bool is_unhooked = text_ends(link, JIT_UNHOOKED),
         is_unseen = is_unhooked || jit_is_built_into(library, db);
    db_close(db);
    ARENA_LASTING;
    if (is_unseen)
        strings_add_once(is_unhooked ? &harvest->unhooked : &harvest->built_in,
                         text_copy(path_base(library)));
}

static bool is_readable(int fd, int wait_ms)
{
    return poll(&(struct pollfd){fd, POLLIN, 0}, 1, wait_ms) > 0;
}

/* Stops early for a signal, which the build must get at once. The links stay, so that each library
 * is pointed out once. */
static void gather(struct harvest *harvest, int signals, const struct child *stopped)
{
    struct arena_mark of_list = arena_mark();
    struct strings names = folder_list(harvest->folder);
    for (size_t i = 0; i < names.count && !is_readable(signals, 0); i++) {
        struct arena_mark mark = arena_mark();
        const char *path = path_join(harvest->folder, names.items[i]);
        if (text_ends(path, JIT_DONE))
            take_done(harvest, path);
        else if (text_ends(path, JIT_RUNNING))
            take_if_cut_short(harvest, path, stopped);
        else if (text_among(path_suffix(path), JIT_LARGE " " JIT_UNHOOKED) &&
                 count_sighting(harvest, path) == 1)
            look_at_library(harvest, path);
        arena_release(mark);
    }
    arena_release(of_list);
}

static void watch(void *harvest, const struct child *child, int signals)
{
    /* Once the build is asked to stop, its end tells what became of the rest. */
    if (!is_readable(signals, PAUSE_MS) && !child->interrupted)
        gather(harvest, signals, NULL);
}

struct supervisor harvest_supervise(struct harvest *harvest)
{
    return harvest->folder ? (struct supervisor){watch, harvest, NULL} : (struct supervisor){0};
}

struct jit_compiles harvest_running(const char *scratch)
{
    const char *folder = path_join(scratch, FOLDER);
    struct strings names = folder_list(folder);
    struct jit_compiles running = {0};
    struct jit_compile compile;
    FOR_EACH (name, &names)
        if (text_ends(*name, JIT_RUNNING) &&
            jit_read(file_read(path_join(folder, *name), LARGEST_RUNNING), &compile) &&
            !has_died(&compile))
            *LIST_ADD(&running) = compile;
    return running;
}

static void name_unseen(struct harvest *harvest, const char *code, const struct strings *libraries,
                        const char *reason)
{
    if (libraries->count)
        *LIST_ADD(&harvest->run->problems) = (struct problem){
            code, text_format("what is compiled inside %s cannot be seen, since %s",
                              strings_sample(libraries, NAMED), reason)};
}

void harvest_close(struct harvest *harvest, const struct child *child)
{
    if (!harvest->folder)
        return;
    bool was_stopped =
        child->wait_status && (child->interrupted || WIFSIGNALED(child->wait_status));
    gather(harvest, -1, was_stopped ? child : NULL);
    name_unseen(harvest, "static-nvrtc", &harvest->built_in, "NVRTC is linked in statically");
    name_unseen(harvest, "unhooked", &harvest->unhooked,
                "the probe could not safely stand in front of it, or could write no file");
}
