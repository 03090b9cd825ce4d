#include "trace/ledger.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/proc.h"
#include "store/format.h"
#include "trace/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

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

bool ledger_update(const struct ledger *ledger, struct claim claim)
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

bool ledger_join(struct ledger *ledger, struct claim claim)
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

struct claim_list ledger_others(const struct ledger *ledger)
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

void ledger_lock(const struct ledger *ledger)
{
    for (int waited = 0; waited < LOCK_WAIT_MS && !set_lock(ledger, 0, F_WRLCK); waited++)
        clock_sleep_ms(1);
}

void ledger_unlock(const struct ledger *ledger)
{
    set_lock(ledger, 0, F_UNLCK);
}

void ledger_leave(struct ledger *ledger)
{
    if (ledger->fd < 0)
        return;
    ledger_update(ledger, (struct claim){0});
    close(ledger->fd);
    ledger->fd = -1;
}
