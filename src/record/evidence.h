/* Corrects what a command line suggested by what its processes then did. */
#pragma once

#include "record/events.h"
#include "record/observed.h"

/* If `call` is of a script that started nvcc, or compiled CUDA with another compiler, makes it a
 * call of that compiler and returns true. */
bool evidence_see_through_script(struct invocation *call, const struct process_list *processes);
/* False for a program that only had the name or the arguments of a compiler. */
bool evidence_shows_a_tool(const struct invocation *call, const struct process_list *processes,
                           int exit_status);
/* Whether the file is a program itself, and not a script. */
bool evidence_is_binary(const char *path);
/* False for a script or a cache, either of which may count or log its runs. */
bool evidence_may_ask(const char *path);
/* The program that a script only hands its arguments to, as Debian's nvcc does; or else `path`. */
const char *evidence_past_forwarding(const char *path);
