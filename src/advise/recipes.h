/* Spells a change of some compiles' flags for make and for CMake. */
#pragma once

#include "advise/advice.h"

/* The CMake target that a compile belongs to, or NULL if CMake did not make it. */
const char *recipes_target_of(const struct measurement *unit);
/* The output as the makefile names it. */
const char *recipes_object_of(const struct measurement *unit);
/* The outputs of the probes' compiles, as the targets of a rule. */
struct strings recipes_make_targets(const struct advisor *advisor, const struct probe_list *probes);
const char *recipes_cmake_word(const char *text);
const char *recipes_cmake_files(const struct strings *files);
/* Gives the advice these whole changes as files, and short ways to say them. Either may be NULL. */
void recipes_set(struct advice *advice, const char *make, const char *cmake);
/* The change that adds nvcc's `flags` to the compiles of the advice's probes. */
void recipes_add_flags(const struct advisor *advisor, struct advice *advice, const char *flags);
