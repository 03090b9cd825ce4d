#include "tests/unit/check.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_MESSAGES = 5 };

static struct {
    LIST_OF(struct test {
        const char *name;
        void (*run)(void);
    });
} tests;
static int failures;
static uint64_t random_state;
static const char *root;

void check_register(const char *name, void (*test)(void))
{
    *LIST_ADD(&tests) = (struct test){name, test};
}

void check_that(bool holds, const char *what, const char *file, int line)
{
    if (!holds && failures++ < MOST_MESSAGES)
        printf("# %s:%d: %s\n", file, line, what);
}

void check_text(const char *got, const char *expected, const char *file, int line)
{
    if (got != expected && !text_equal(got, expected))
        check_that(
            false,
            text_format("got '%s', expected '%s'", text_or(got, "NULL"), text_or(expected, "NULL")),
            file, line);
}

size_t random_below(size_t bound)
{
    random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return bound ? (size_t)(random_state >> 33) % bound : 0;
}

const char *random_text(const char *pieces, size_t most)
{
    struct strings each = strings_split(pieces, "|");
    struct buffer text = {0};
    for (size_t count = random_below(most + 1); count; count--)
        buffer_add(&text, each.items[random_below(each.count)]);
    return buffer_text(&text);
}

struct bytes random_damage(struct bytes sound)
{
    size_t size = random_below(4) ? sound.size : random_below(sound.size);
    unsigned char *copy = arena_alloc(size);
    if (size)
        memcpy(copy, sound.data, size);
    for (size_t count = random_below(24); size && count; count--)
        copy[random_below(size)] = random_below(3) ? (unsigned char)random_below(256) : 0xff;
    return (struct bytes){(const char *)copy, size};
}

struct strings words_of(const char *text)
{
    return strings_split(text, " ");
}

const char *write_file(const char *name, const char *text)
{
    CHECK(file_write(name, text));
    return name;
}

struct bytes make_file(const char *command, const char *name)
{
    const char *top = text_shell_word(root);
    CHECK(system(text_format("PATH=$(%s/scripts/nvcc-folder):$PATH; DATA=%s/tests/data; %s", top,
                             top, command)) == 0);
    return file_read(name, SIZE_MAX);
}

/* Starts at the top of the project. */
int main(void)
{
    root = path_real(".");
    const char *folder =
        mkdtemp(text_format("%s/unit-tests-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp"));
    if (!folder || chdir(folder) != 0)
        return EXIT_FAILURE;
    unsetenv("NVCC_PREPEND_FLAGS");
    unsetenv("NVCC_APPEND_FLAGS");
    long long seed = 1;
    text_to_count(getenv("TEST_SEED"), &seed);
    bool all_passed = true;
    FOR_EACH (test, &tests) {
        failures = 0;
        random_state = (uint64_t)seed;
        test->run();
        printf("%s - %s\n", failures ? "not ok" : "ok", text_replace(test->name, "_", " "));
        (void)fflush(stdout);
        all_passed = all_passed && !failures;
    }
    folder_remove(folder);
    return all_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
