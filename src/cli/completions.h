/* Tab completion: a script for each shell, with the commands filled in from their table. */
#pragma once

#define COMPLETIONS_SHELLS "bash|zsh|fish"

/* NULL for a shell that is not among these. */
const char *completions_script(const char *shell);
