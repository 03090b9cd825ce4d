/* Tells which build a call belongs to. */
#pragma once

#include "store/record.h"

/* For a compiler call. `source` is one of its sources, or NULL. */
struct build build_of_call(const char *source);
/* Its id alone, which takes no reading of the checkout or the machine. */
const char *build_id_of_call(void);
/* For `run`, which hands the build on to its calls through `settings`. `label` may be NULL. */
struct build build_of_run(const struct strings *argv, const char *label, struct strings *settings);
/* Whether an outer `run` traces this process. */
bool build_is_inside_run(void);
