/* The project of a call: the folder from which its files are named, and the name that all of its
 * checkouts share. Nothing here starts a program. */
#pragma once

#include "base/list.h"
#include "cuda/command.h"

/* The top of the git checkout that holds `folder`, past any submodule; or NULL. */
const char *root_checkout(const char *folder);
/* The root of a build that works in `folder`: its checkout, else the source folder that its build
 * system names, else `folder` itself. */
const char *root_of_folder(const char *folder);
/* The root for `file`, which may be NULL. `folders` are those of `run` and of the build tools
 * above the call, the outermost first. */
const char *root_of(const char *file, const struct strings *folders);

/* CMake's configuration for this call, such as "Release", or NULL. */
const char *project_configuration(const struct command *command);
/* The name under which every checkout of the project at `root` is known, on any machine. */
const char *project_name(const char *root);
