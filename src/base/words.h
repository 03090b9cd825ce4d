/* Lists of arguments: splitting text into one, and looking options up in one. */
#pragma once

#include "base/list.h"

/* Splits at `separators` outside `quotes`. A backslash takes the next character as it is. */
struct strings words_split(const char *text, const char *separators, const char *quotes);
/* Replaces each @FILE that can be read by the words in it, as gcc and binutils do. */
struct strings words_expand_files(const struct strings *words);
/* Whether any word is among `patterns`, which are as for text_among. */
bool words_have(const struct strings *words, const char *patterns);
/* The values of option `name`, given as "NAME VALUE", "NAME=VALUE" or, if it is a dash and one
 * letter, "NAMEVALUE". */
struct strings words_values(const struct strings *words, const char *name);
/* The last value of any of the space-separated `names`, or NULL. */
const char *words_value(const struct strings *words, const char *names);

#define WORDS_BLANKS " \t\r\n"
enum { WORDS_FILE_DEPTH = 16, WORDS_FILE_COUNT = 256, WORDS_FILE_SIZE = 4 * 1024 * 1024 };
