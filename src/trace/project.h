/* What the files around a call tell about its project. Nothing here starts a program. */
#pragma once

#include "cuda/command.h"

/* CMake's configuration for this call, such as "Release", or NULL. */
const char *project_configuration(const struct command *command);
/* The name under which every checkout of the project at `root` is known, on any machine. */
const char *project_name(const char *root);
