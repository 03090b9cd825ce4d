/* Finds the probe and puts it into LD_PRELOAD. */
#pragma once

#include "store/record.h"

/* The LD_PRELOAD=... setting, or NULL with the reason added to `problems`. A probe whose path
 * LD_PRELOAD cannot hold gets a link in `folder`, which may be NULL. */
const char *preload_setting(const char *folder, struct problem_list *problems);
/* The path of another of our libraries, in the same way; NULL if it cannot be used. */
const char *preload_library(const char *name, const char *folder);
/* Why the probe cannot be used, or NULL if it can. */
const char *preload_trouble(void);
