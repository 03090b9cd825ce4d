/* Hides what may be secret in command lines. The value of a macro or a variable shows only if it is
 * plainly harmless; other secrets are known by their names and shapes. docs/ci.md has the rules. */
#pragma once

#define SECRETS_MASK "***"

/* `text` with its secrets masked. It is a JSON list of arguments, a JSON object of variables, or
 * one flag; the result is `text` itself if it holds none. */
const char *secrets_mask(const char *text);
/* The same for a sentence or a shell command, in which a value ends at a blank outside quotes. */
const char *secrets_mask_text(const char *text);

/* `text`, such as a compiler's message, without the values that secrets_mask hides in `flag`. */
const char *secrets_mask_echo(const char *text, const char *flag);
