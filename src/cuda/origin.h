/* The project's own code for whose sake a kernel was compiled, as far as the kernel's name tells.
 */
#pragma once

#include <stdbool.h>

enum origin_kind {
    ORIGIN_OWN,      /* The project wrote the kernel. */
    ORIGIN_FUNCTION, /* A library's kernel runs a lambda of this function. */
    ORIGIN_TYPE,     /* A library's kernel works on this type, for a call that is not known. */
    ORIGIN_UNKNOWN,  /* A library's kernel names nothing of the project's. */
};

struct origin {
    const char *name; /* with its namespaces; for the first and last kind, the kernel's template */
    enum origin_kind kind;
};

/* `kernel` is from demangle_short. */
struct origin origin_of(const char *kernel);
/* The namespace of Thrust, CUB, CUTLASS or a standard library that holds a qualified name, or NULL.
 */
const char *origin_library(const char *name);
bool origin_is_library(const char *name);
/* Projects name namespaces of their own as the other libraries do, `cuda` above all. */
bool origin_is_surely_library(const char *name);
const char *origin_kind_name(enum origin_kind kind);
/* For people: "common::AllOf". */
const char *origin_shown(struct origin origin);
