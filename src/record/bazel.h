/* Bazel runs each action in a new tree of links, which is gone afterwards. This finds the places
 * that those files stand for. Outside Bazel, nothing here has an effect. */
#pragma once

#include "store/record.h"

/* The workspace, if this process is part of a Bazel action; else NULL. */
const char *bazel_workspace(void);
/* The same in all actions of one `bazel` command, and different in the next; 0 outside Bazel. */
uint64_t bazel_command_identity(void);
/* `path` as if all of Bazel's files lay in the workspace, bazel-out/ and external/ too. */
const char *bazel_path_in_workspace(const char *path);
/* Gives the record the paths at which its files are after the action. They cannot be read there
 * yet, so this comes last. */
void bazel_leave_sandbox(struct record *record);
