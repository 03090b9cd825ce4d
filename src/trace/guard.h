/* The memory guard: holds a call back until its expected peak fits beside the running ones. */
#pragma once

#include "base/list.h"
#include "store/record.h"

#include <stdint.h>

/* The calls of one user on one machine that hold a share of memory, or wait for one. They are
 * places in a small shared file, each kept by a lock, so a killed call leaves nothing behind. */

struct claim {
    uint64_t build;
    double since, bytes;
    int32_t pid, is_running;
};

struct ledger {
    int fd;
    size_t place;
};

void ledger_leave(struct ledger *ledger);

#define ENV_MEMORY "NVCC_TRACE_MEMORY"

/* Of the memory that is free, `auto` leaves the rest for linkers, editors and the page cache. */
#define GUARD_AUTO_SHARE 0.9

/* Waits if NVCC_TRACE_MEMORY or the config asks for it, and notes the time in `record`. Pass the
 * result to ledger_leave when the compiler has ended. Whatever goes wrong, the call goes ahead. */
struct ledger guard_wait(const struct command *command, const char *database,
                         struct record *record);
