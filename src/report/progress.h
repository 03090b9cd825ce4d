/* How far a running build is: its files done and to come, and the time left. */
#pragma once

#include "model/history.h"
#include "trace/running.h"

/* What has been read about the builds that are watched, so that the next look is cheap. A zeroed
 * one knows nothing yet. */
struct watched_builds {
    struct hash_map builds, histories;
};

/* A number that cannot be told is UNKNOWN. */
struct progress {
    const char *name; /* the build's label or command, else its folder */
    double elapsed_s, left_s, memory_bytes, cores;
    double least_left_s, most_left_s;     /* known only where the count is all that there is */
    int64_t done, running, held, to_come; /* `to_come` has not started, and includes `held` */
    const char *left_by;                  /* "history" or "count" */
    double *usual_s;                      /* for each of its calls */
};

struct progress progress_of(struct watched_builds *watched, const struct running_build *build);
/* "12 done, 4 running, 30 to come; about 3m 10s left" */
const char *progress_sentence(const struct progress *progress);
/* A call's source or output, from the top of its project. */
const char *progress_name(const struct running_build *build, const struct running_call *call);
