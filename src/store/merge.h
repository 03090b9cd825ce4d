/* Joins one database into another. Doing it twice changes nothing. */
#pragma once

#include "store/db.h"

struct store_totals {
    int64_t builds, calls;
};

struct db *store_open_for_merging(const char *path);
/* Adds all that the file at `path` holds, or nothing if that fails. The file stays as it is.
 * Two calls are the same if their recorded id, build, host, start and targets agree. Others that
 * share an id both get a new one. */
void store_merge(struct db *db, const char *path);
/* The same in two steps, for very many small files: each of them, and then what follows for the
 * series. */
void store_merge_unsettled(struct db *db, const char *path);
void store_settle(struct db *db);
/* The same for an open database of this release's format. */
void store_merge_open(struct db *db, struct db *source);
struct store_totals store_count(struct db *db);
/* Reads the whole file. The result is closed, and has an error unless the file is a sound database
 * of ours. */
struct db *store_check_input(const char *path);
