/* How the probe tells `run` of a compile inside a process: one file for each, in a folder that
 * `run` names. A file is a row of fields, each a `struct jit_field` and then its bytes. */
#pragma once

#include <stdint.h>

/* The folder. */
#define ENV_JIT "NVCC_TRACE_JIT"
/* The file has the first suffix while the compiler works, and the second once it is whole. */
#define JIT_RUNNING ".running"
#define JIT_DONE ".done"
/* A link to a library whose compiler the probe could not stand in front of. */
#define JIT_UNHOOKED ".unhooked"
/* A link to a program or library with enough code to hold a compiler of its own. */
#define JIT_LARGE ".large"

enum jit_compiler { JIT_NVRTC, JIT_NVJITLINK, JIT_DRIVER, JIT_COMPILERS };

enum jit_tag {
    JIT_BEGIN = 1, /* a `struct jit_begin`; of several, the last is of the call in progress */
    JIT_LIBRARY,   /* the compiler's file */
    JIT_NAME,      /* what the program calls its source */
    JIT_SOURCE,    /* the start of that source */
    JIT_INPUT,     /* the digest of a source, a name expression or an input of a link */
    JIT_HEADER,    /* the digest of a header that was given as text, and then its name */
    JIT_OPTION,
    JIT_SPAN, /* a `struct jit_span`; nvJitLink has one for each input too */
    JIT_LOG,  /* of a compile that failed */
    JIT_OUTPUT,
    JIT_PTX,    /* a `struct jit_ptx`, for what the driver compiles */
    JIT_LOADED, /* files that the process has loaded, each ended by a zero byte */
};

struct jit_field {
    uint32_t tag, size;
};

struct jit_begin {
    int32_t compiler, pid;
    int64_t unix_ns;
    uint64_t pid_space; /* the identity of JIT_PID_SPACE */
};

#define JIT_PID_SPACE "/proc/self/ns/pid"

struct jit_ptx {
    uint64_t digest, size;
};

struct jit_span {
    int64_t unix_ns, wall_ns, thread_cpu_ns, result;
};
