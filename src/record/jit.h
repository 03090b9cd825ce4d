/* Makes records of the compiles that the probe reports from inside a process. */
#pragma once

#include "shims/jit.h"
#include "store/db.h"
#include "store/record.h"

/* What one file of shims/jit.h holds. Its texts and bytes may point into that file. */
struct jit_compile {
    enum jit_compiler compiler;
    long pid;
    uint64_t pid_space;
    const char *library, *name, *source, *log;
    struct strings options;
    struct jit_ptx ptx;         /* what the driver was given */
    struct strings loaded;      /* the files of the process, one of which may have held that */
    struct header_list headers; /* by the names that the source includes them with */
    uint64_t source_digest;     /* 0 unless the program's inputs were seen */
    double started_at, last_call_at;
    struct {
        LIST_OF(struct step); /* each call that has ended, with its times alone */
    } calls;
    bool has_failed;
    struct bytes output;
};

/* False unless `file` tells at least of a beginning. Any bytes are safe input. */
bool jit_read(struct bytes file, struct jit_compile *compile);
/* Counts the call that was in progress as one that failed at this time. */
void jit_cut_short(struct jit_compile *compile, double at);
/* The unit with its paths alone, as far as they are known before the compile ends. */
struct unit jit_unit(const struct jit_compile *compile, const char *root);
enum phase jit_phase(const struct jit_compile *compile);
/* `run` is the record of the run that it was part of. `ptx_sizes` starts empty, and remembers what
 * the libraries of that run hold. */
struct record jit_record(const struct jit_compile *compile, const struct record *run, struct db *db,
                         struct hash_map *ptx_sizes);
/* Whether a program or library has NVRTC linked into it. `db` remembers the answer. */
bool jit_is_built_into(const char *path, struct db *db);
