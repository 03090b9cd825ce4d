/* Reads what nvcc's --fdevice-time-trace wrote. It can be a gigabyte, nearly all of it the names of
 * instantiations, so it is read piece by piece and only their templates' names are kept. */
#pragma once

#include "model/rollup.h"

/* A use of a library's template by the project, with all that it instantiates in turn. */
struct library_use {
    const char *caller; /* the project's template; NULL if it is in code that is no template */
    const char *callee; /* NULL for the time in `caller` itself */
    double seconds;
    int64_t count;
};

struct kernel_instantiation {
    const char *family, *detail; /* The latter is whole, as the front end spells it. */
    size_t use;                  /* the index of the use that led to it */
};

struct time_trace {
    /* These are by the path of a header, by template, and by symbol. */
    struct rollup *headers, *templates, *functions;
    struct {
        LIST_OF(struct library_use);
    } uses;
    struct {
        LIST_OF(struct kernel_instantiation);
    } kernels;
    const char *error;
};

/* `families` are the names, without namespaces, of the templates of kernels to look out for.
 * `untimed_s` is what cicc's front end takes without the timers. */
struct time_trace time_trace_read(const char *path, const struct strings *families,
                                  const char *cuda_headers, double untimed_s);
