/* Joins one database into another. Doing it twice changes nothing. */
#pragma once

#include "store/db.h"

/* Adds all that the file at `path` holds, or nothing if that fails. */
void store_merge(struct db *db, const char *path);
/* Reads the whole file. NULL if it is a sound database of ours. */
const char *store_why_unmergeable(const char *path);
