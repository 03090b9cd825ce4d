/* The two builds of a comparison. Each of these fails with the reason if there is no such build. */
#pragma once

#include "analyze/snapshot.h"
#include "cli/reader.h"

/* `name` is a build in the reader's database, or a database file, for its last build. NULL
 * is the last build here. */
struct snapshot sides_open(const struct reader *reader, const char *name);
/* The same, with the build and the patterns of `request`. */
struct snapshot sides_open_part(const struct reader *reader, struct scope_request request);
/* A label or a branch stands for its newest build other than `after`. Its `db` is NULL if
 * that is the only one, and a later build had nothing to compile. */
struct snapshot sides_open_baseline(const struct reader *reader, const char *name,
                                    const struct snapshot *after);
/* The newest earlier build that compiled some of the same files. Its `db` is NULL if none did. */
struct snapshot sides_find_previous(const struct reader *reader, const struct snapshot *after);
struct snapshot sides_open_previous(const struct reader *reader, const struct snapshot *after);
/* Why the sides may have nothing in common, to end a sentence; else "". */
const char *sides_note_on_failure(const struct snapshot *side);
