/* Compiles one file again with line information and the compilers' own timers. */
#pragma once

#include "base/document.h"
#include "cuda/blame.h"
#include "experiment/replay.h"

struct profile {
    struct attempt attempt;
    struct blame blame; /* empty if there is no PTX */
    bool has_timers;
    const char *trace; /* the file that --fdevice-time-trace wrote */
};

/* `progress` may be NULL. Without `wants_timers`, there is no trace. */
struct profile profile_take(const struct replay *replay, bool wants_timers,
                            progress_function *progress);
/* Returns NULL, or what went wrong. */
const char *profile_report(struct document *document, const struct replay *replay, int64_t limit,
                           progress_function *progress);
