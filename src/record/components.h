/* Which compiler, tools and CUDA headers a call really used, and their versions. */
#pragma once

#include "record/events.h"
#include "record/observed.h"
#include "store/db.h"

/* Also sets the record's compiler and toolkit version. `db` remembers versions between calls. */
void components_collect(struct record *record, const struct invocation *call,
                        const struct process_list *processes, const struct scratch *scratch,
                        struct db *db);
/* The flag, among those named in `options`, or the one of `variables` that names `folder`. */
const char *components_origin_of(const struct command *command, const char *folder,
                                 const char *options, const char *variables);
