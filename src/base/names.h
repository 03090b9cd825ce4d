/* Names that people or a database give: which value of an enum one stands for, and which known word
 * a mistyped one most resembles. */
#pragma once

#include "base/list.h"

/* A table that an enum indexes, each of whose rows is a name or starts with one. */
struct names {
    const void *rows;
    size_t row_size, count;
    int otherwise; /* the value of a name that is in no row */
};

#define NAMES_OF(table, otherwise)                         \
    {                                                      \
        table, sizeof *(table), COUNT_OF(table), otherwise \
    }

const char *names_at(const struct names *names, int value);
int names_find(const struct names *names, const char *name);
/* Those of the first `count` values. */
struct strings names_list(const struct names *names, size_t count);

/* NULL when no choice is close. */
const char *suggest_closest(const char *word, const struct strings *choices);
/* "; did you mean 'x'?", or "" when no choice is close. */
const char *suggest_hint(const char *word, const struct strings *choices);
