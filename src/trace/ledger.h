/* The calls of one user on one machine that hold a share of memory, or wait for one. They are
 * places in a small shared file, each kept by a lock, so a killed call leaves nothing behind. */
#pragma once

#include "base/list.h"

#include <stdint.h>

struct claim {
    uint64_t build;
    double since, bytes;
    int32_t pid, is_running;
};

struct claim_list {
    LIST_OF(struct claim);
};

struct ledger {
    int fd;
    size_t place;
};

/* False, with the reason in errno, if there can be no ledger. */
bool ledger_join(struct ledger *ledger, struct claim claim);
bool ledger_update(const struct ledger *ledger, struct claim claim);
struct claim_list ledger_others(const struct ledger *ledger);
/* Makes reading and updating one step. A holder that is stopped blocks no one for long. */
void ledger_lock(const struct ledger *ledger);
void ledger_unlock(const struct ledger *ledger);
void ledger_leave(struct ledger *ledger);
