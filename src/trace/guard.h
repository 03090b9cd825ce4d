/* The memory guard: holds a call back until its expected peak fits beside the running ones. */
#pragma once

#include "store/record.h"
#include "trace/ledger.h"

#define ENV_MEMORY "NVCC_TRACE_MEMORY"

/* Of the memory that is free, `auto` leaves the rest for linkers, editors and the page cache. */
#define GUARD_AUTO_SHARE 0.9

/* Waits if NVCC_TRACE_MEMORY or the config asks for it, and notes the time in `record`. Pass the
 * result to ledger_leave when the compiler has ended. Whatever goes wrong, the call goes ahead. */
struct ledger guard_wait(const struct command *command, const char *database,
                         struct record *record);
