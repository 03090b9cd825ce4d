/* The two builds of a comparison. Each of these fails with the reason if there is no such build. */
#pragma once

#include "analyze/snapshot.h"
#include "cli/reader.h"

/* `name` is a build in the reader's database, or a database file, for its last build. */
struct snapshot sides_open(const struct reader *reader, const char *name);
/* The same, for the files that match `patterns`, if there are any. */
struct snapshot sides_open_part(const struct reader *reader, const char *name,
                                struct strings patterns);
/* The newest earlier build that compiled some of the same files. */
struct snapshot sides_open_previous(const struct reader *reader, const struct snapshot *after);
