/* "Did you mean": the known word that a mistyped one most resembles. */
#pragma once

#include "base/list.h"

/* NULL when no choice is close. */
const char *suggest_closest(const char *word, const struct strings *choices);
/* "; did you mean 'x'?", or "" when no choice is close. */
const char *suggest_hint(const char *word, const struct strings *choices);
