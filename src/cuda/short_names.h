/* Names of kernels for people. One of Thrust's can be thousands of characters long. */
#pragma once

#include "base/table.h"

/* Each of `names`, which are from demangle_short, as briefly as tells it from the others: without
 * namespaces, a lambda by its function, and "..." for the arguments that do not help. */
struct strings short_names(const struct strings *names);
const char *short_name(const char *name);
/* The same for the names in one column. */
void short_names_in(struct table *table, const char *key);
/* From now on, names stay whole. */
void short_names_turn_off(void);
