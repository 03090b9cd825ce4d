/* A project's function-like macros, which can declare a kernel or choose the value of one of its
 * parameters. `code` is from source_code_of, and any text is safe input. */
#pragma once

#include "base/list.h"

struct macro {
    const char *name, *body;
    struct strings parameters;
    const char *condition; /* the macro that must be defined for this definition; may be NULL */
};

struct macros {
    LIST_OF(struct macro);
};

/* Adds those that `code` defines. */
void macros_read(struct macros *macros, const char *code);
/* The expansions, one level deep, of the uses in `code` that have `word` as an argument. */
const char *macros_expand_with(const struct macros *macros, const char *code, const char *word);

/* Both are NULL where there is none. */
struct macro_switch {
    const char *macro, *value;
};

/* The macro which, if it is defined, makes `code` set the constant `name` to one value. */
struct macro_switch macros_find_switch(const struct macros *macros, const char *code,
                                       const char *name);
