/* Writes JSON text, and reads lists of strings back. For more than that, SQLite reads it. */
#pragma once

#include "base/list.h"

/* A quoted string, or null. A byte that is not UTF-8 becomes U+FFFD. */
const char *json_string(const char *text);
const char *json_array(const struct strings *texts);
/* Every string in a JSON text, in order; for an object, names and values in turn. */
struct strings json_strings(const char *json);
