/* Decides what may be added to a call without changing it. */
#pragma once

#include "record/cache.h"
#include "trace/invocation.h"
#include "trace/scratch.h"

struct plan {
    struct strings argv, settings;
    struct watch watch;
};

/* `preload` is NULL without a probe. `frugal` adds nothing that could take disk space. */
struct plan plan_call(const struct invocation *call, const struct scratch *scratch,
                      const char *preload, bool frugal);
/* Whether the scratch disk is so full that intermediates could be what fills it. */
bool plan_disk_is_tight(const struct scratch *scratch);
