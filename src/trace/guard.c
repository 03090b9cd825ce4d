#include "trace/guard.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/proc.h"
#include "config/config.h"
#include "record/build.h"
#include "record/machine.h"
#include "record/units.h"
#include "store/expected_memory.h"
#include "store/places.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

struct claim_list {
    LIST_OF(struct claim);
};

/* Place 0 holds no claim; its lock is the whole ledger's. */
enum { MOST_PLACES = 4096, LOCK_WAIT_MS = 1000 };

static struct flock range_of(size_t place, short type)
{
    return (struct flock){
        .l_type = type, .l_start = (off_t)(place * sizeof(struct claim)), .l_len = 1};
}

static bool set_lock(const struct ledger *ledger, size_t place, short type)
{
    struct flock range = range_of(place, type);
    return fcntl(ledger->fd, F_SETLK, &range) == 0;
}

static bool is_taken(const struct ledger *ledger, size_t place)
{
    struct flock range = range_of(place, F_WRLCK);
    return fcntl(ledger->fd, F_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

static bool ledger_update(const struct ledger *ledger, struct claim claim)
{
    return pwrite(ledger->fd, &claim, sizeof claim, (off_t)(ledger->place * sizeof claim)) ==
           sizeof claim;
}

/* TMPDIR can differ from call to call, and be shared by machines. */
static int open_ledger(void)
{
    static const char *const places[] = {"/dev/shm", "/tmp"};
    int fd = -1;
    for (size_t i = 0; fd < 0 && i < COUNT_OF(places); i++) {
        const char *folder = text_format("%s-guard", store_private_folder(places[i]));
        if (folder_claim(folder))
            fd = open(text_format("%s/%llx", folder, (unsigned long long)proc_space()),
                      O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    }
    return fd;
}

/* Makes reading and updating one step. A holder that is stopped blocks no one for long. */
static void ledger_lock(const struct ledger *ledger)
{
    for (int waited = 0; waited < LOCK_WAIT_MS && !set_lock(ledger, 0, F_WRLCK); waited++)
        clock_sleep_ms(1);
}

static void ledger_unlock(const struct ledger *ledger)
{
    set_lock(ledger, 0, F_UNLCK);
}

/* False, with the reason in errno, if there can be no ledger. */
static bool ledger_join(struct ledger *ledger, struct claim claim)
{
    ledger->fd = open_ledger();
    if (ledger->fd < 0)
        return false;
    ledger_lock(ledger);
    for (ledger->place = 1;
         ledger->place < MOST_PLACES && !set_lock(ledger, ledger->place, F_WRLCK);)
        ledger->place++;
    bool joined = ledger->place < MOST_PLACES && ledger_update(ledger, claim);
    int error = errno;
    ledger_unlock(ledger);
    if (!joined)
        ledger_leave(ledger);
    errno = error;
    return joined;
}

static struct claim_list ledger_others(const struct ledger *ledger)
{
    struct claim_list others = {0};
    struct claim claim;
    for (size_t place = 1;
         pread(ledger->fd, &claim, sizeof claim, (off_t)(place * sizeof claim)) == sizeof claim;
         place++)
        if (claim.pid && is_taken(ledger, place))
            *LIST_ADD(&others) = claim;
    return others;
}

void ledger_leave(struct ledger *ledger)
{
    if (ledger->fd < 0)
        return;
    ledger_update(ledger, (struct claim){0});
    close(ledger->fd);
    ledger->fd = -1;
}

enum { POLL_MS = 25, DEEPEST_STEP = 8, MOST_THREADS = 1024 };

/* 0 if the guard is off. */
static double chosen_limit(struct problem_list *problems)
{
    struct config config = {.memory = {text_from_env(ENV_MEMORY), ENV_MEMORY}};
    double limit = 0;
    /* Every reader names the mistake in a broken config. */
    if (!config.memory.value)
        config_load(&config, NULL);
    if (config.memory.value && !config_parse_memory(config.memory.value, &limit))
        *LIST_ADD(problems) =
            (struct problem){"guard", text_format("the memory guard was off, since " ENV_MEMORY
                                                  " is '%s', not " CONFIG_MEMORY_EXAMPLES,
                                                  config.memory.value)};
    return limit;
}

static int threads_of(const struct command *command)
{
    const struct flag *flag = command_flag(command, "-t");
    long long threads = 1;
    if (flag && text_to_count(flag->value, &threads) && !threads)
        return limits_cores();
    return (int)MAX(1, MIN(threads, MOST_THREADS));
}

/* Of a process and all below it. */
static double resident_bytes(long pid, int depth)
{
    double pages = text_number_after(file_read_text(text_format("/proc/%ld/statm", pid)), " ");
    double bytes = MAX(pages, 0) * (double)sysconf(_SC_PAGESIZE);
    struct strings threads = folder_list(text_format("/proc/%ld/task", pid));
    FOR_EACH (thread, &threads) {
        struct strings children = strings_split(
            file_read_text(text_format("/proc/%ld/task/%s/children", pid, *thread)), " ");
        FOR_EACH (child, &children)
            bytes += depth < DEEPEST_STEP ? resident_bytes(strtol(*child, NULL, 10), depth + 1) : 0;
    }
    return bytes;
}

static bool fits(const struct claim *own, const struct claim_list *others, double limit)
{
    double claimed = own->bytes, resident = 0;
    FOR_EACH (other, others) {
        double now = other->is_running ? resident_bytes(other->pid, 0) : 0;
        resident += now;
        /* A call that outgrew its claim counts as what it is. */
        claimed += other->is_running ? MAX(other->bytes, now) : 0;
    }
    if (limit == CONFIG_MEMORY_AUTO)
        limit = GUARD_AUTO_SHARE *
                MIN((double)limits_memory_bytes(), (double)limits_free_bytes() + resident);
    return claimed <= limit;
}

static bool is_stopped(long pid)
{
    const char *line = file_read_text(text_format("/proc/%ld/stat", pid));
    return line && text_starts(strrchr(line, ')'), ") T");
}

/* Within a build, calls start in the order they came, so a large one cannot be passed for ever.
 * Each build may always run one, and calls stopped with Ctrl-Z do not count as that one. */
static bool may_start(const struct claim *own, const struct claim_list *others, double limit)
{
    bool build_is_running = false;
    FOR_EACH (other, others) {
        bool is_ahead = other->is_running ? !build_is_running : other->since < own->since;
        if (other->build != own->build || !is_ahead || is_stopped(other->pid))
            continue;
        if (!other->is_running)
            return false;
        build_is_running = true;
    }
    return !build_is_running || fits(own, others, limit);
}

/* Its input may come from a call that would wait for its share. */
static bool reads_a_pipe(const struct command *command)
{
    FOR_EACH (input, &command->inputs)
        if (text_equal(input->word, "-") ||
            (file_exists(input->word) && file_size(input->word) < 0))
            return true;
    return false;
}

struct ledger guard_wait(const struct command *command, const char *database, struct record *record)
{
    struct ledger ledger = {.fd = -1};
    double limit = command->kind >= KIND_COMPILE ? chosen_limit(&record->problems) : 0;
    if (!limit || reads_a_pipe(command))
        return ledger;
    struct record coming = {0};
    units_create(&coming, command);
    struct claim own = {.build = hash_text(0, build_id_of_call()),
                        .pid = getpid(),
                        .bytes = expected_memory_of_call(database, &coming, threads_of(command))};
    own.since = clock_monotonic();
    if (!ledger_join(&ledger, own)) {
        *LIST_ADD(&record->problems) =
            (struct problem){"guard", text_format("the memory guard was off, since it could not "
                                                  "keep its file in /dev/shm or /tmp (%s)",
                                                  strerror(errno))};
        return ledger;
    }
    for (;;) {
        struct arena_mark mark = arena_mark();
        ledger_lock(&ledger);
        struct claim_list others = ledger_others(&ledger);
        own.is_running = may_start(&own, &others, limit);
        ledger_update(&ledger, own);
        ledger_unlock(&ledger);
        arena_release(mark);
        if (own.is_running)
            return ledger;
        clock_sleep_ms(POLL_MS);
        record->waited_s = clock_monotonic() - own.since;
    }
}
