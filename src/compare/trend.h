/* How the compile time of a series moved from state to state. */
#pragma once

#include "base/document.h"
#include "config/config.h"
#include "model/build.h"

struct trend_request {
    const struct recorded_build *build; /* the newest to include */
    struct strings patterns;            /* from scope_patterns: only these files; may be empty */
    int64_t limit;                      /* of builds; may be UNKNOWN */
    const struct thresholds *thresholds;
};

struct trend_point {
    const struct recorded_build *build;
    int64_t compiled;       /* how many sources this build really compiled */
    double compiled_s;      /* the time that its compiles and links took */
    double total_s;         /* the time of every target, each at its last measured compile */
    int64_t unmeasured;     /* the targets that have none */
    int64_t first_measured; /* those that are not new, and had none at the point before */
    bool is_complete;       /* Its total lacks no file that the later points have a time for. */
    int64_t shipped_bytes;  /* of the whole state; UNKNOWN where files were chosen */
    const char *toolkits;
    const char *changes; /* of toolkit, flags and -j since the point before; may be NULL */
    bool may_differ;     /* It is false where the build did the very same work as before. */
    const char *moved_file, *cause; /* These two and the next tell of the largest change. */
    double moved_change_s;
    const char *since_commit; /* The cause of a step lies after this commit; may be NULL. */
    int64_t commits; /* how many lie between that one and this build's; UNKNOWN if not on record */
    double rise_s;   /* of the total, since the point before */
    double
        step_change_s; /* the change that is the build's own, if it passes the thresholds; else 0 */
};

struct trend {
    LIST_OF(struct trend_point); /* oldest first */
};

/* A point for each build of the series, on this branch or the one that it started from, that built
 * a matching file. */
struct trend trend_collect(const struct trend_request *request);
/* The newest build of each other series of the project on the same branch. */
struct build_list trend_other_series(const struct recorded_build *build);

/* What tells the trend of this build from those of `others`, which may include it. */
const char *trend_name(const struct recorded_build *build, const struct build_list *others);
struct table *trend_table(const struct trend *trend);
/* The first point whose total lacks no file that the later ones have. The trend must have a point.
 */
const struct trend_point *trend_first_whole(const struct trend *trend);
/* Why a step differs from the rise of the total; NULL if it hardly does. */
const char *trend_explain_rise(const struct trend_point *point);
/* `subject` completes "The compile time of ...". */
void trend_report(struct document *document, const struct trend *trend, const char *subject);
