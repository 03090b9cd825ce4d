#include "cuda/installs.h"

#include "base/file.h"
#include "base/path.h"
#include "cuda/toolkit.h"

#include <glob.h>
#include <stdlib.h>

#define IN_WHEELS "lib*/python*/*-packages/nvidia/*/bin/nvcc"

/* A pattern that does not start with a slash lies under the folder in `variable`. */
static const struct {
    const char *found_by, *variable, *pattern;
} places[] = {
    {"/usr/local", NULL, "/usr/local/cuda*/bin/nvcc"},
    {"/opt", NULL, "/opt/{,*/}cuda*/bin/nvcc"},
    {"HPC SDK", NULL, "/opt/nvidia/hpc_sdk/*/*/cuda/*/bin/nvcc"},
    {"distribution", NULL, "/usr/{,lib/nvidia-cuda-toolkit/,lib/cuda/}bin/nvcc"},
    {"conda", "CONDA_PREFIX", "bin/nvcc"},
    {"conda", "MAMBA_ROOT_PREFIX", "{,envs/*/}bin/nvcc"},
    {"conda", "HOME", "{.conda,*conda*,miniforge*,*mamba*}/{,envs/*/}bin/nvcc"},
    {"conda", NULL, "/opt/{*conda*,miniforge*}/{,envs/*/}bin/nvcc"},
    {"pip", "VIRTUAL_ENV", IN_WHEELS},
    {"pip", "CONDA_PREFIX", IN_WHEELS},
    {"pip", "HOME", "{.local,.pyenv/versions/*}/" IN_WHEELS},
    {"pip", NULL, "/usr/{,local/}" IN_WHEELS},
};

static struct install identify(const char *nvcc)
{
    /* A script or a cache can stand for a toolkit anywhere, so nvcc itself is asked. */
    const char *here = toolkit_ask_setting(nvcc, "_HERE_");
    const char *program = path_real(here ? path_join(here, "nvcc") : nvcc);
    const char *folder = path_folder(program ? program : nvcc);
    return (struct install){.root = path_folder(folder),
                            .nvcc = nvcc,
                            .version = toolkit_ask_version(nvcc),
                            .is_broken = here && !file_exists(path_join(here, "nvcc.profile"))};
}

struct install *installs_add(struct install_list *list, const char *nvcc, const char *found_by)
{
    if (!file_is_program(nvcc))
        return NULL;
    struct install *entry = NULL;
    FOR_EACH (known, list)
        entry = file_same(known->nvcc, nvcc) ? known : entry;
    struct install found = entry ? *entry : identify(nvcc);
    FOR_EACH (known, list)
        entry = text_equal(known->root, found.root) ? known : entry;
    if (!entry)
        *(entry = LIST_ADD(list)) = found;
    strings_add_once(&entry->found_by, found_by);
    return entry;
}

static void add_matches(struct install_list *list, const char *pattern, const char *found_by,
                        bool (*skip)(const char *))
{
    glob_t matches;
    if (glob(pattern, GLOB_BRACE, NULL, &matches) != 0)
        return;
    for (size_t i = 0; i < matches.gl_pathc; i++)
        if (!skip(matches.gl_pathv[i]))
            installs_add(list, text_copy(matches.gl_pathv[i]), found_by);
    globfree(&matches);
}

void installs_add_others(struct install_list *list, bool (*skip)(const char *path))
{
    struct strings variables = strings_split(INSTALL_VARIABLES " CUDACXX", " ");
    FOR_EACH (variable, &variables) {
        const char *value = text_from_env(*variable);
        const char *nvcc = value && file_is_folder(value) ? path_join(value, "bin/nvcc") : value;
        if (nvcc && text_equal(path_base(nvcc), "nvcc") && !skip(nvcc))
            installs_add(list, nvcc, *variable);
    }
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *folder = places[i].variable ? text_from_env(places[i].variable) : "/";
        if (folder)
            add_matches(list, path_join(folder, places[i].pattern), places[i].found_by, skip);
    }
}
