/* Puts the probe into a build's processes, and takes over the calls that it hands to us.
 * shims/probe_run.c is the other side. */
#pragma once

#include "base/list.h"
#include "store/record.h"

/* The LD_PRELOAD=... setting, or NULL with the reason added to `problems`. A probe whose path
 * LD_PRELOAD cannot hold gets a link in `folder`, which may be NULL. */
const char *preload_setting(const char *folder, struct problem_list *problems);
/* The path of another of our libraries, in the same way; NULL if it cannot be used. */
const char *preload_library(const char *name, const char *folder);
/* Why the probe cannot be used, or NULL if it can. */
const char *preload_trouble(void);

/* The wrapper's side of being started by the probe, in place of a compiler, wherever in a build
 * that is. shims/probe_run.c is the other side. */

/* For `run`: adds the settings that let the probe do so. `preload` is the LD_PRELOAD=... one. */
void restart_prepare(struct strings *settings, const char *preload, const char *database);
/* For the start of main: undoes what the probe changed for our sake, or ends a trial. */
void restart_arrive(void);
