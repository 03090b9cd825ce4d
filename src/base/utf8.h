/* File names are bytes, but JSON and terminals want characters. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { UTF8_INVALID = -1 };

/* Decodes the character at `*text` and steps past it; a byte that starts none is UTF8_INVALID. */
int32_t utf8_next(const char **text);
/* `text` with control characters and invalid bytes spelled as \xNN, safe to show on a terminal. */
const char *utf8_printable(const char *text);
/* `text` with each invalid byte replaced by U+FFFD. */
const char *utf8_valid(const char *text);
/* The columns that printable text takes on a terminal. */
size_t utf8_width(const char *text);
