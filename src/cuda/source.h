/* Finds declarations, loops and includes in C++ text, without parsing it. Any text is safe input. A
 * macro can hide any of them. */
#pragma once

#include "base/list.h"

/* `text` with its comments and the insides of its literals blanked, so that offsets and lines stay.
 * The functions below that take `code` need this. */
const char *source_code_of(const char *text);
/* The same for a file, which is read once; NULL if it cannot be read. */
const char *source_read_code(const char *path);

/* The arguments of the first template in a name like "sgemm<128, float>". */
struct strings source_template_arguments(const char *name);
/* The names of the parameters of the function or class template `name`, if it has `count` of them.
 * One without a name is "". */
struct strings source_template_parameters(const char *code, const char *name, size_t count);

/* Lines count from 1. The pragma's is 0 if no #pragma unroll comes before the loop. */
struct source_loop {
    int first_line, last_header_line, last_line, pragma_line;
};

struct source_loops {
    LIST_OF(struct source_loop);
};

/* Each `for` and `while`, an outer one before those in it. */
struct source_loops source_find_loops(const char *code);
/* The last line up to `body_line` on which `name` is declared as a function, or 0. */
int source_find_definition(const char *code, const char *name, int body_line);

struct source_include {
    const char *name;
    int line;
};

struct source_includes {
    LIST_OF(struct source_include);
};

/* Also those that a condition switches off. */
struct source_includes source_find_includes(const char *text);

/* The first place from `from` on where `word` stands alone, or NULL. */
const char *source_find_word(const char *code, const char *from, const char *word);
int source_line_of(const char *code, const char *at);
/* Those of a macro, between the parenthesis at `open` and its match; none without a parenthesis. */
struct strings source_call_arguments(const char *open);

struct source_bodies {
    LIST_OF(struct bytes);
};

/* Each definition of the function or class `name`, from that name to its closing brace. */
struct source_bodies source_find_bodies(const char *code, const char *name);
