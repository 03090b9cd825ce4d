/* Writes JSON text. SQLite reads it. */
#pragma once

#include "base/list.h"

/* A quoted string, or null. A byte that is not UTF-8 becomes U+FFFD. */
const char *json_string(const char *text);
const char *json_array(const struct strings *texts);
