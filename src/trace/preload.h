/* Finds the probe and puts it into LD_PRELOAD. */
#pragma once

#include "store/record.h"

/* The LD_PRELOAD=... setting, or NULL with the reason added to `problems`. A probe whose path
 * LD_PRELOAD cannot hold gets a link in `folder`, which may be NULL. */
const char *preload_setting(const char *folder, struct problem_list *problems);
/* Why the probe cannot be used, or NULL if it can. */
const char *preload_trouble(void);
