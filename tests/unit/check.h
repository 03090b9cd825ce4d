/* A small test harness that speaks TAP, and the generators of the property tests. */
#pragma once

#include "base/list.h"
#include "base/text.h"

#include <stdint.h>

#define TEST(name)                                                 \
    static void name(void);                                        \
    __attribute__((constructor)) static void register_##name(void) \
    {                                                              \
        check_register(#name, name);                               \
    }                                                              \
    static void name(void)

#define CHECK(condition) check_that(condition, #condition, __FILE__, __LINE__)
#define CHECK_TEXT(got, expected) check_text(got, expected, __FILE__, __LINE__)

void check_register(const char *name, void (*test)(void));
void check_that(bool holds, const char *what, const char *file, int line);
/* NULL equals NULL. */
void check_text(const char *got, const char *expected, const char *file, int line);

/* Each test starts from the same seed, or from TEST_SEED. */
size_t random_below(size_t bound);
/* Up to `most` of the '|'-separated `pieces`, joined. */
const char *random_text(const char *pieces, size_t most);
/* A copy of exactly its size, sometimes cut short, with a few bytes changed. */
struct bytes random_damage(struct bytes sound);

struct strings words_of(const char *text);
/* Writes a file into the folder that the tests run in, and returns its name. */
const char *write_file(const char *name, const char *text);
/* Runs a shell command there, with nvcc on PATH and $DATA set, and reads the file it made. */
struct bytes make_file(const char *command, const char *name);
