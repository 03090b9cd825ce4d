/* What the files around a call tell about its project. Nothing here starts a program. */
#pragma once

#include "store/record.h"

/* Sets the build's root, commit and branch, from the checkout that holds `folder`, or else the
 * one that holds `source`, which may be NULL. */
void project_describe(struct build *build, const char *folder, const char *source);
/* CMake's configuration for this call, such as "Release", or NULL. */
const char *project_configuration(const struct command *command);
