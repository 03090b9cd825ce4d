/* What the parts of the probe share. The probe runs inside other people's programs, so it uses
 * no malloc and no stdio, preserves errno, and leaves no descriptor open, but for one in a sandbox
 * program. */
#pragma once

#include "event.h"
#include "jit.h"
#include "notes.h"

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

/* The definition of `name` that the program would have reached without the probe. */
#define REAL(name) ((__typeof__(&(name)))probe_real(REAL_##name))

#define PROBE_WRAPS(X) \
    X(execve)          \
    X(execvpe)         \
    X(posix_spawn) X(posix_spawnp) X(system) X(wait4) X(waitpid) X(unlink) X(remove) X(write)

#define REAL_INDEX(name) REAL_##name,
enum real_function { PROBE_WRAPS(REAL_INDEX) REAL_COUNT };

void *probe_real(enum real_function which);

/* The probe's file as LD_PRELOAD names it. */
const char *probe_path(void);
/* Whether this process is part of a traced call. */
bool probe_in_call(void);
/* Appends an event to the call's file. */
void probe_emit(const struct event *event);

/* From now on, what this process writes to its standard error is copied beside the events. Only in
 * a compiler does that cover stdio, for which it allocates a stream. */
void probe_copy_errors(const char *events, bool is_compiler);
/* From now on, the count that this ninja prints is kept in its ENV_COUNT. */
void probe_copy_count(void);
/* Overwrites ten digits. */
void probe_write_digits(char *digits, long number);
/* Makes this process list the headers that it reads, if it is a compiler and the wrapper asks. */
void probe_ask_for_headers(const char *executable, char **argv);

/* A function of a compiler's library, with the probe in front of it. Each takes only pointers and
 * integers, which are all passed alike, and the driver's takes a varying number of them. */
typedef intptr_t hooked_function(uintptr_t, ...);

struct hook {
    hooked_function *real; /* NULL while the hook is free */
    const struct hook_rule *rule;
    const char *name;
    struct dl_phdr_info library;
};

struct hook_rule {
    const char *library;       /* how its file's name starts */
    const char *family, *verb; /* The name is these two, with underscores and a version around. */
    enum jit_compiler compiler;
    intptr_t (*act)(const struct hook *hook, const uintptr_t *arguments);
};

/* Ends with a zeroed rule. */
extern const struct hook_rule probe_jit_rules[];

intptr_t probe_call_real(const struct hook *hook, const uintptr_t *arguments);
/* The function of the same library and version that has this verb, or NULL. */
hooked_function *probe_sibling(const struct hook *hook, const char *verb);
/* Whether the process started with a folder to report its compiles in. The first call must come
 * before main, since getenv is not safe beside another thread's setenv. */
bool probe_jit_is_wanted(void);
/* Leaves a link to `file` there, or for "" to the program, with one of the suffixes of jit.h. */
void probe_jit_point_out(const char *file, const char *suffix);

/* Prepares a process under `run` for the three functions below. */
void probe_join_run(const char *executable, char **argv);
/* Becomes the wrapper of this compiler. Returns, and the compiler runs untraced, if it cannot. */
void probe_restart(const char *wrapper, const char *executable, int argc, char **argv);
/* Tells `run` that this program starts out of its sight. */
void probe_note(enum unseen_reason reason, const char *file, char *const *argv);
/* The same for a program that starts with the probe, if there is a reason. */
void probe_note_launch(const char *file, char *const *argv);

/* Copies an environment less the probe and its variables. `kept` needs room for every entry
 * and `preload` for the LD_PRELOAD one, which is rewritten there. */
void probe_strip(char *const *environment, char **kept, char *preload);
