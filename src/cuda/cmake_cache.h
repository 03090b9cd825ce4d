/* What CMake settled on when it configured a build. It keeps its CUDA compiler, whatever PATH says
 * later. */
#pragma once

#include <stdbool.h>

struct cmake_choice {
    const char *cache; /* the CMakeCache.txt; NULL if there is none, or if it names no compiler */
    const char *nvcc;
    bool was_found; /* CMake looked it up, rather than being told. */
};

/* For the build folder that `folder` is, or lies in. */
struct cmake_choice cmake_cache_read(const char *folder);

/* The value of an entry of this CMakeCache.txt; NULL if it has none. */
const char *cmake_cache_entry(const char *cache, const char *name);
/* The folder of the toolkit that CMake found behind its compiler, or NULL. */
const char *cmake_cache_toolkit(const char *cache);
