/* Works out which program a call is for, and what it asks of that program. */
#pragma once

#include "record/observed.h"
#include "shims/programs.h"

/* `arguments` are nvcc's, though they may turn out to be for the host compiler. */
struct invocation invocation_of_nvcc(const struct strings *arguments);
/* `words` are a program and its arguments. */
struct invocation invocation_of_launcher(const struct strings *words);
