/* One cell of a table, or one parameter of a query. A zeroed value is NULL. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* For measurements, none of which can be negative. */
enum { UNKNOWN = -1 };

struct value {
    enum { VALUE_NULL, VALUE_INTEGER, VALUE_REAL, VALUE_TEXT } type;
    int64_t integer;
    double real;
    const char *text;
    const char *name; /* Only a query's parameter has one. */
};

struct values {
    const struct value *items;
    size_t count;
};

#define VALUES(...)                                 \
    ((struct values){(struct value[]){__VA_ARGS__}, \
                     sizeof((struct value[]){__VA_ARGS__}) / sizeof(struct value)})
#define NO_VALUES ((struct values){0})

static inline struct value as_text(const char *text)
{
    return (struct value){.type = text ? VALUE_TEXT : VALUE_NULL, .text = text};
}

/* NULL when negative. */
static inline struct value as_count(int64_t count)
{
    return count < 0 ? (struct value){0}
                     : (struct value){VALUE_INTEGER, count, (double)count, NULL, NULL};
}

/* NULL when negative. */
static inline struct value as_real(double real)
{
    return real < 0 ? (struct value){0}
                    : (struct value){VALUE_REAL, (int64_t)real, real, NULL, NULL};
}

/* NULL for 0 too, which leaves a cell empty. */
static inline struct value unless_zero(int64_t count)
{
    return as_count(count ? count : UNKNOWN);
}

static inline int64_t sum_or_unknown(int64_t a, int64_t b)
{
    return a == UNKNOWN || b == UNKNOWN ? UNKNOWN : a + b;
}

/* For LIMIT, which takes no NULL. UNKNOWN stands for all rows. */
static inline struct value as_limit(int64_t rows)
{
    return as_count(rows < 0 ? INT64_MAX : rows);
}

/* A difference, which can be negative. */
static inline struct value as_change(double real)
{
    return (struct value){VALUE_REAL, (int64_t)real, real, NULL, NULL};
}

/* The same for whole numbers. */
static inline struct value as_signed(int64_t number)
{
    return (struct value){.type = VALUE_INTEGER, .integer = number, .real = (double)number};
}

/* NULL when 0. */
static inline struct value as_hash(uint64_t hash)
{
    return (struct value){.type = hash ? VALUE_INTEGER : VALUE_NULL, .integer = (int64_t)hash};
}

/* The value of a query's parameter `:name`. */
static inline struct value named(const char *name, struct value value)
{
    value.name = name;
    return value;
}
