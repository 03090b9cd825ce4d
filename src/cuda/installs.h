/* The CUDA toolkits on this machine. */
#pragma once

#include "base/list.h"

struct install {
    const char *root;    /* through every link; the same for two paths to one toolkit */
    const char *nvcc;    /* as it was first found */
    const char *version; /* NULL if it does not answer */
    struct strings found_by;
    size_t path_rank; /* 1 for the first on PATH; 0 if it is not there */
    bool is_broken;   /* started by this name, nvcc does not find its toolkit */
};

struct install_list {
    LIST_OF(struct install);
};

/* Adds the toolkit of `nvcc`, unless it is listed already or there is no such program. Returns
 * its entry, which holds until the next call, or NULL. */
struct install *installs_add(struct install_list *list, const char *nvcc, const char *found_by);
/* Adds those that variables name, and those in the usual places, except on PATH. `skip` tells
 * programs named nvcc that are not one. */
void installs_add_others(struct install_list *list, bool (*skip)(const char *path));

#define INSTALL_VARIABLES \
    "CUDA_HOME CUDA_PATH CUDA_ROOT CUDA_DIR CUDAToolkit_ROOT CUDA_TOOLKIT_ROOT_DIR"
