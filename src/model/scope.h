/* The targets that an answer covers: the tree as it stands, one build, one file, or a state. Any
 * number of scopes can be open on one history. */
#pragma once

#include "model/target.h"

struct scope {
    struct history *history;
    const struct recorded_build *build; /* NULL for the tree */
    const char *description; /* It completes "Covers ...", and is NULL if nothing is recorded. */
    struct target_list targets;
    struct members *members; /* for members.c alone */
};

/* The newest record of each output under the working folder, less deleted sources. Where there is
 * none, it is the last build of this project. */
struct scope *scope_of_tree(struct history *history);
/* The same for any folder, and empty where there is none. */
struct scope *scope_under(struct history *history, const char *path);
/* What this build compiled and linked, and nothing else. */
struct scope *scope_of_build(const struct recorded_build *build);
/* The same, for one who has read its units already. */
struct scope *scope_of_units(const struct recorded_build *build,
                             const struct measurement_list *units);
/* The targets with this source or output, or whose path ends so. `build` may be NULL. */
struct scope *scope_of_file(struct history *history, const char *file,
                            const struct recorded_build *build);
/* Compares each target with its output on disk, as scope_of_tree does by itself. */
void scope_find_outdated(struct scope *scope);
/* Keeps the targets that match one of the paths or patterns that a user gave, if any. */
void scope_narrow(struct scope *scope, const struct strings *given);
/* Those of the paths or patterns that match none of the scope's targets. */
struct strings scope_unmatched(const struct scope *scope, const struct strings *given);

/* Paths as the user gave them, as patterns for scope_matches. */
struct strings scope_patterns(const struct strings *given);
/* A path under `root` also matches the same file in another checkout. No pattern matches all. */
bool scope_matches(const struct measurement *unit, const struct strings *patterns,
                   const char *root);
/* The base names of all recorded sources. */
struct strings scope_known_names(struct history *history);
