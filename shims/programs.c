#include "programs.h"

#include <stdbool.h>
#include <string.h>

struct program {
    const char *name;
    enum program_role role;
    bool has_prefix; /* also installed as aarch64-linux-gnu-NAME or llvm-NAME */
};

static const struct program programs[] = {
    {"nvcc", PROGRAM_NVCC, false},
    {"gcc", PROGRAM_HOST_COMPILER, true},
    {"g++", PROGRAM_HOST_COMPILER, true},
    {"cc", PROGRAM_HOST_COMPILER, true},
    {"c++", PROGRAM_HOST_COMPILER, true},
    {"clang", PROGRAM_HOST_COMPILER, true},
    {"clang++", PROGRAM_HOST_COMPILER, true},
    {"gfortran", PROGRAM_HOST_COMPILER, true},
    {"nvc", PROGRAM_HOST_COMPILER, false},
    {"nvc++", PROGRAM_HOST_COMPILER, false},
    {"icx", PROGRAM_HOST_COMPILER, false},
    {"icpx", PROGRAM_HOST_COMPILER, false},
    {"ld", PROGRAM_LINKER, true},
    {"ld.bfd", PROGRAM_LINKER, true},
    {"ld.gold", PROGRAM_LINKER, true},
    {"ld.lld", PROGRAM_LINKER, false},
    {"ld.mold", PROGRAM_LINKER, false},
    {"ar", PROGRAM_ARCHIVER, true},
    {"ccache", PROGRAM_CACHE, false},
    {"sccache", PROGRAM_CACHE, false},
    {"cudafe++", PROGRAM_STEP, false},
    {"cicc", PROGRAM_STEP, false},
    {"ptxas", PROGRAM_STEP, false},
    {"fatbinary", PROGRAM_STEP, false},
    {"nvlink", PROGRAM_STEP, false},
    {"cc1", PROGRAM_STEP, false},
    {"cc1plus", PROGRAM_STEP, false},
    {"as", PROGRAM_STEP, true},
    {"collect2", PROGRAM_STEP, false},
    {"lto-wrapper", PROGRAM_STEP, false},
    {"lto1", PROGRAM_STEP, false},
    {"make", PROGRAM_BUILD_TOOL, false},
    {"gmake", PROGRAM_BUILD_TOOL, false},
    {"ninja", PROGRAM_BUILD_TOOL, false},
    {"ninja-build", PROGRAM_BUILD_TOOL, false},
    {"samu", PROGRAM_BUILD_TOOL, false},
    {"cmake", PROGRAM_BUILD_TOOL, false},
    {"meson", PROGRAM_BUILD_TOOL, false},
    {"scons", PROGRAM_BUILD_TOOL, false},
    {"xmake", PROGRAM_BUILD_TOOL, false},
    {"cargo", PROGRAM_BUILD_TOOL, false},
    {"pip", PROGRAM_BUILD_TOOL, false},
    {"pip3", PROGRAM_BUILD_TOOL, false},
};

static size_t length_without_version(const char *name)
{
    const char *dash = strrchr(name, '-');
    if (dash && dash[1] && dash[1 + strspn(dash + 1, "0123456789.")] == '\0')
        return (size_t)(dash - name);
    return strlen(name);
}

static const struct program *find_program(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    size_t length = length_without_version(name);
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
        size_t known = strlen(programs[i].name);
        if (length < known || memcmp(name + length - known, programs[i].name, known) != 0)
            continue;
        if (length == known || (programs[i].has_prefix && name[length - known - 1] == '-'))
            return &programs[i];
    }
    return NULL;
}

const char *program_name(const char *path)
{
    const struct program *program = find_program(path);
    return program ? program->name : NULL;
}

enum program_role program_role(const char *path)
{
    const struct program *program = find_program(path);
    return program ? program->role : PROGRAM_UNKNOWN;
}
