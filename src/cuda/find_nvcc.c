#include "cuda/find_nvcc.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/words.h"
#include "cuda/build_system.h"
#include "cuda/cmake_cache.h"
#include "shims/programs.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define ENV_ENTERED "NVCC_TRACE_ENTERED"

enum { PROGRAM_START = 4096 };

/* Linkers put notes at the start of a program, where any release can find another's. */
__attribute__((section(".note.nvcc-trace"), aligned(4), used)) static const struct {
    Elf64_Nhdr header;
    char name[24];
} mark = {{sizeof mark.name, 0, 0}, "the nvcc-trace wrapper."};

bool find_nvcc_is_us(const char *path)
{
    struct bytes start = file_read(path, PROGRAM_START);
    return (start.data && memmem(start.data, start.size, &mark, sizeof mark)) ||
           file_same(path, "/proc/self/exe");
}

static bool is_usable(const char *path)
{
    struct strings entered = strings_split(getenv(ENV_ENTERED), "\n");
    return file_is_program(path) && !find_nvcc_is_us(path) &&
           !strings_contain(&entered, path_canonical(path));
}

void find_nvcc_mark_entered(const char *path)
{
    const char *real = path_real(path), *entered = getenv(ENV_ENTERED);
    if (real && program_role(real) == PROGRAM_NVCC &&
        text_starts(file_read(real, SELFMAG).data, ELFMAG))
        return;
    setenv(ENV_ENTERED, text_format("%s\n%s", text_or(entered, ""), path_canonical(path)), 1);
}

static const char *first_on_path(const char *name)
{
    struct strings found = process_search(name);
    FOR_EACH (path, &found)
        if (is_usable(*path))
            return *path;
    return NULL;
}

static struct nvcc_choice find_installed(void)
{
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH"};
    const char *path = first_on_path("nvcc");
    if (path)
        return (struct nvcc_choice){path, "first on PATH"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *root = text_from_env(variables[i]);
        if (root && is_usable(path = path_join(root, "bin/nvcc")))
            return (struct nvcc_choice){path, variables[i]};
    }
    if (is_usable(path = "/usr/local/cuda/bin/nvcc"))
        return (struct nvcc_choice){path, "the default place"};
    return (struct nvcc_choice){NULL, "found no nvcc on PATH or under CUDA_HOME, CUDA_PATH or "
                                      "/usr/local/cuda; set NVCC_TRACE_NVCC to its path"};
}

struct nvcc_choice find_nvcc(bool path_first)
{
    const char *named = text_from_env("NVCC_TRACE_NVCC");
    if (!named || (path_first && first_on_path("nvcc")))
        return find_installed();
    if (!process_find(named))
        return (struct nvcc_choice){
            NULL, text_format("NVCC_TRACE_NVCC is '%s', which is not a program", named)};
    const char *path = strchr(named, '/') ? named : first_on_path(named);
    return path && is_usable(path) ? (struct nvcc_choice){path, "NVCC_TRACE_NVCC"}
                                   : find_installed();
}

const char *find_nvcc_of_cmake(const struct strings *arguments)
{
    if (text_from_env("NVCC_TRACE_NVCC") ||
        build_system_of_output(words_value(arguments, "-o")) != SYSTEM_CMAKE)
        return NULL;
    struct cmake_choice choice = cmake_cache_read(path_cwd());
    const char *toolkit =
        choice.cache && find_nvcc_is_us(choice.nvcc) ? cmake_cache_toolkit(choice.cache) : NULL;
    const char *nvcc = toolkit ? path_join(toolkit, "bin/nvcc") : NULL;
    return nvcc && is_usable(nvcc) ? nvcc : NULL;
}
