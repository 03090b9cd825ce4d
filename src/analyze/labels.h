/* Short texts for people about a row that has the columns of `calls`. */
#pragma once

#include "store/db.h"

/* "-O3 sm_80,90 maxrregcount=77". What makes code slow comes first. */
const char *label_of_flags(const struct table *table, size_t row);
/* The source, with what tells its output from the scope's others of the same source. */
const char *label_of_target(struct db *db, const char *source, const char *output);
