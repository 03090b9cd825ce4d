/* What the fuzz targets share. The linker sends the arena and file reads here, so that memory is
 * given back after each input, and no input makes a parser read a file of this machine. */
#pragma once

#include "base/list.h"
#include "base/text.h"

/* Each target defines this. `input` has exactly its size, so AddressSanitizer sees any overrun. */
void fuzz_one(struct bytes input);

/* Until the input ends, a file whose name has this suffix holds `contents`. No other exists. */
void fuzz_offer_file(const char *suffix, struct bytes contents);
/* Takes the text up to the next NUL from `rest`. */
const char *fuzz_take_text(struct bytes *rest);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *what, const char *file, int line);
