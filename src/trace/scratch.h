/* A private folder for one call's events and intermediates. */
#pragma once

#include "store/record.h"

struct scratch {
    const char *folder, *events; /* NULL if no folder could be made */
    bool in_tmpdir;              /* where nvcc would put its own temporary files */
};

struct scratch_list {
    LIST_OF(struct scratch);
};

/* The folders of this user's calls that were killed. */
struct scratch_list scratch_find_abandoned(void);
struct scratch scratch_create(const char *database, struct problem_list *problems);
/* The files of events of the calls that are running for `database`. */
struct strings scratch_live_events(const char *database);
/* Where a file that a step wrote is now: at `path`, or linked into the folder. */
const char *scratch_find(const struct scratch *scratch, const char *path);
/* Removes all but the events' file, and empties that. */
void scratch_clear(const struct scratch *scratch);
/* Moves the intermediates to a new folder under NVCC_TRACE_KEEP, if that is set. */
void scratch_hand_over(const struct scratch *scratch, const char *name,
                       struct problem_list *problems);
void scratch_remove(const struct scratch *scratch);
