/* Works out which program a call is for, and what it asks of that program. */
#pragma once

#include "cuda/command.h"
#include "shims/programs.h"

struct invocation {
    const char *path;         /* the program to run: the compiler, or a cache in front of it */
    struct strings argv;      /* as that program gets it */
    const char *compiler;     /* the same, less the cache */
    struct strings arguments; /* of the compiler */
    enum program_role role;   /* of the compiler; PROGRAM_UNKNOWN if there is nothing to record */
    const char *cache;        /* the file of ccache or sccache, through every link; or NULL */
    bool is_launcher;         /* `path` is some other program, which may not know nvcc's options */
    struct command command;
};

/* `arguments` are nvcc's, though they may turn out to be for the host compiler. */
struct invocation invocation_of_nvcc(const struct strings *arguments);
/* `words` are a program and its arguments. */
struct invocation invocation_of_launcher(const struct strings *words);

/* Prints why no compiler can be run, and exits as a shell does for a missing command. */
_Noreturn void invocation_give_up(const char *reason);
