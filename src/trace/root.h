/* Finds the folder from which a project's files are named. It starts no program. */
#pragma once

#include "base/list.h"

/* The top of the git checkout that holds `folder`, past any submodule; or NULL. */
const char *root_checkout(const char *folder);
/* The git folder of the checkout at `root`. */
const char *root_git_folder(const char *root);
/* The one that it shares with its worktrees, which holds the branches and the settings. */
const char *root_common_git_folder(const char *root);
/* The root for `file`, which may be NULL. `folders` are those of `run` and of the build tools
 * above the call, the outermost first. */
const char *root_of(const char *file, const struct strings *folders);
