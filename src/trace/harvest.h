/* `run` records the compiles that its processes make inside themselves, while the build goes on. */
#pragma once

#include "record/jit.h"
#include "trace/child.h"

struct harvest {
    const char *folder; /* NULL if there is none */
    const char *database;
    struct record *run;
    struct hash_map seen; /* how often each output was made, and which libraries were looked at */
    struct hash_map ptx_sizes;
    struct strings built_in, unhooked;
};

/* Adds what the probe needs to `settings`. `scratch` may be NULL. */
struct harvest harvest_open(const char *scratch, const char *database, struct record *run,
                            struct strings *settings);
struct supervisor harvest_supervise(struct harvest *harvest);
/* Records the rest, and adds what could not be seen to the run's problems. */
void harvest_close(struct harvest *harvest, const struct child *child);

struct jit_compiles {
    LIST_OF(struct jit_compile);
};

/* The compiles that are in progress under the run with this scratch folder. */
struct jit_compiles harvest_running(const char *scratch);
