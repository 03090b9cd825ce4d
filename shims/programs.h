/* Tells the programs of a build by name. Shared by the probe and the wrapper; needs only libc. */
#pragma once

enum program_role {
    PROGRAM_UNKNOWN,
    PROGRAM_NVCC,
    PROGRAM_HOST_COMPILER,
    PROGRAM_LINKER,
    PROGRAM_ARCHIVER,
    PROGRAM_CACHE,
    /* Those above are traced as calls of their own. */
    PROGRAM_STEP,
    PROGRAM_BUILD_TOOL,
};

/* The name less its folder, target and version: "g++" for /usr/bin/x86_64-linux-gnu-g++-12.
 * NULL for a program that is not known. */
const char *program_name(const char *path);
enum program_role program_role(const char *path);
