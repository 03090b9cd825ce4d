/* What a call found out that may explain a failure, its own or a later one. A clue is a fact of
 * that moment and that machine; whether it is a cause is judged when it is read. */
#pragma once

#include "base/list.h"

#include <stdint.h>

/* Databases store these names. Each comment gives the subject, the detail and the bytes. */
#define CLUE_ARCH_MISSING "arch-missing" /* an architecture; those that the toolkit has */
#define CLUE_ERROR "error"   /* the compiler's first, without what its flags may hold of secrets */
#define CLUE_NO_GPU "no-gpu" /* "native": nvcc found no GPU for that architecture */
#define CLUE_TRAPS \
    "traps" /* a kernel that does nothing else; the architecture that its source asks for */
#define CLUE_HOST_TOO_NEW "host-too-new" /* "gcc 15.1.0"; the newest that it takes, "gcc 14" */
#define CLUE_LIBC_CLASH "libc-clash"     /* functions that both declare; "glibc 2.41" */
#define CLUE_DISK_FULL "disk-full"       /* a folder; what it is for; its free bytes */
#define CLUE_DEVICE_CODE "device-code"   /* "all"; none; the device code of a link too large */
#define CLUE_LARGE_INPUT "large-input"   /* an input of that link; none; its device code */
#define CLUE_LARGE_ARCH "large-arch"     /* an architecture of that link; none; its code */
#define CLUE_HEADER "header"             /* a header of the last success; "edited" or "gone" */
#define CLUE_HAD_OUTPUT "had-output"   /* "output": an earlier one was there as the compile began */
#define CLUE_NEWER "newer"             /* a header, or "source", that was modified after that one */
#define CLUE_PHANTOM "phantom"         /* a file that its dependency file names and that is gone */
#define CLUE_NO_INPUT "no-input"       /* an object or a library that it names and that is gone */
#define CLUE_PROCESS "process"         /* the pid of the process inside which it was compiled */
#define CLUE_PTX_FROM "ptx-from"       /* a file without the GPU's code; its code; the GPU, as 90 */
#define CLUE_SHELL_NVCC "shell-nvcc"   /* another nvcc, which PATH gives; its version */
#define CLUE_PINNED "pinned"           /* a CMakeCache.txt that names ours; "found" or "given" */
#define CLUE_HOME_AGREES "home-agrees" /* a variable that names the shell's toolkit too */
#define CLUE_CACHE_WITHIN "cache-within" /* a compiler cache that nvcc started */
#define CLUE_LINKS "links"               /* a library of a toolkit; its version; its size */
#define CLUE_LOADS "loads"               /* the file that a library's name leads to; through what */
#define CLUE_LOADS_STUB "loads-stub"     /* the same, if that is the driver's stub */

struct clue {
    const char *kind, *subject, *detail;
    int64_t bytes;
};

struct clue_list {
    LIST_OF(struct clue);
};

void clue_add(struct clue_list *clues, const char *kind, const char *subject, const char *detail);
/* Adds what `binary`, which may be NULL, would load in the present environment. */
void clue_add_loads(struct clue_list *clues, const char *binary);
/* The first of that kind, or NULL. */
const struct clue *clue_find(const struct clue_list *clues, const char *kind);
