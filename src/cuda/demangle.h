/* Readable names for kernels. Where libstdc++ gives up on one, its identifiers stand for it. */
#pragma once

#include "base/list.h"
#include "base/text.h"

/* Without the return type and the parameters: "sgemm<128, float>". */
const char *demangle_short(const char *symbol);
/* Without the inline namespaces of CUB and Thrust, which name their version and architectures. */
const char *demangle_without_versions(const char *name);
/* The same for all instantiations of a template: "sgemm<...>". */
const char *demangle_family(const char *short_name);
/* nvcc can put what is static into a namespace that is named for its file. */
const char *demangle_without_file(const char *short_name);
/* Without its namespaces, for a narrow column. */
const char *demangle_brief(const char *short_name);
/* The same for all instantiations of a function, also of a member: "tile<...>::load<...>". */
const char *demangle_function(const char *short_name);
/* What its definition calls such a function: "load". */
const char *demangle_last_name(const char *function);
/* The name that a mangled one starts with, as far as it is spelled in full: "app::sgemm". */
const char *demangle_start(const char *symbol);

/* One step of a qualified name, such as `tile<8>` in `ns::tile<8>::load(int)::{lambda()#1}`. */
struct name_part {
    struct bytes word;
    struct bytes arguments; /* between its angle brackets; without data if it has none */
    bool is_function;
};

struct name_parts {
    LIST_OF(struct name_part);
};

#define DEMANGLE_WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

bool demangle_starts_name(const char *at);
/* Reads the qualified name that starts at `*at`, and moves past it. */
struct name_parts demangle_parts(const char **at);
