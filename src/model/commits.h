/* The history of git, as far as builds recorded it. */
#pragma once

#include "model/history.h"

/* The first parent comes first. There are none where they were not recorded. */
struct strings commits_parents(struct history *history, const char *commit);
/* The one recorded commit whose id starts with `name`, of seven digits or more; or else NULL. */
const char *commits_find(struct history *history, const char *name);

/* How many first parents lead from `later` to `earlier`; UNKNOWN if the record does not show that.
 */
int64_t commits_between(struct history *history, const char *earlier, const char *later);
