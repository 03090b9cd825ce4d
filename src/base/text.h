/* Strings. Results live in the arena, and the tests take NULL as "no such text". */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

/* Bytes that someone else owns. */
struct bytes {
    const char *data;
    size_t size;
};

static inline const char *text_or(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

const char *text_copy(const char *text);
/* A copy that outlasts any arena_release. */
const char *text_lasting(const char *text);
char *text_copy_n(const char *text, size_t length);
char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_vformat(const char *format, va_list values) __attribute__((format(printf, 1, 0)));

bool text_equal(const char *a, const char *b);
/* Whether both are known, and they are not equal. */
bool text_differs(const char *a, const char *b);
/* "12.9 to 13.0" if they differ in that way, or else NULL. */
const char *text_transition(const char *before, const char *after);
/* As strcmp, with NULL after every text. */
int text_order(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
bool text_contains(const char *text, const char *part);
/* What follows `prefix`, or NULL if `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);
/* Whether `word` is among the space-separated `words`. One that ends in '*' is a prefix. */
bool text_among(const char *word, const char *words);
/* True if all of `text` is a decimal number without a sign. */
bool text_to_count(const char *text, long long *count);
/* The number that follows the first `label` in `text`, or -1. */
double text_number_after(const char *text, const char *label);
/* `text` with every `part` replaced. */
const char *text_replace(const char *text, const char *part, const char *replacement);
/* What a compiler wrote between quotes: a backslash precedes a backslash, a quote, or a byte as
 * three octal digits. */
const char *text_unescape(const char *quoted, size_t length);
const char *text_lower(const char *text);
/* An environment variable, with an empty one taken as unset. */
const char *text_from_env(const char *name);
/* `text` as one word of a shell command. */
const char *text_shell_word(const char *text);

/* A string under construction. A zeroed buffer is empty. */
struct buffer {
    char *data;
    size_t size, capacity;
};

void buffer_add_n(struct buffer *buffer, const char *text, size_t length);
void buffer_add(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char c);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
const char *buffer_text(const struct buffer *buffer);
