/* Notes with each build the output folder that, with its project and its CI job, makes its series.
 *
 * A partial build shows only some of its folder. So an object that the project has made before
 * belongs to the folder of the build that made it then. */
#pragma once

#include "store/db.h"

/* After a call was added to a build, or with 0 the build alone. */
void series_note_call(struct db *db, const char *build_id, int64_t call_id);
/* Does so again for each build that a merge or an upgrade brought, and for those after it. */
void series_note_again(struct db *db);

/* What a target adds to the `target_sum` of its build. */
int64_t series_target_term(const char *project_source, const char *project_output);
