#include "tests/fuzz/harness.h"

#include "base/path.h"
#include "cuda/phase.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct block {
    struct block *previous;
    alignas(max_align_t) char bytes[];
};

static struct block *blocks;
static struct offer_list {
    LIST_OF(struct offer {
        const char *suffix;
        struct bytes contents;
    });
} offers;

static struct bytes offered(const char *path)
{
    FOR_EACH (offer, &offers)
        if (text_ends(path, offer->suffix))
            return offer->contents;
    return (struct bytes){0};
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
void *__wrap_arena_alloc(size_t size)
{
    struct block *block = calloc(1, sizeof *block + size);
    REQUIRE(block);
    block->previous = blocks;
    blocks = block;
    return block->bytes;
}

struct bytes __wrap_file_read(const char *path, size_t limit)
{
    struct bytes file = offered(path);
    size_t size = MIN(file.size, limit);
    return (struct bytes){file.data ? text_copy_n(file.data, size) : NULL, size};
}

const char *__wrap_file_read_text(const char *path)
{
    return __wrap_file_read(path, SIZE_MAX).data;
}

/* A copy, so that a use after file_unmap is seen. */
struct bytes __wrap_file_map(const char *path)
{
    struct bytes file = offered(path);
    char *copy = file.size ? malloc(file.size) : NULL;
    return (struct bytes){copy ? memcpy(copy, file.data, file.size) : NULL, file.size};
}

void __wrap_file_unmap(struct bytes map)
{
    free((void *)map.data);
}

void __wrap_file_release(struct bytes map)
{
    (void)map;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void fuzz_offer_file(const char *suffix, struct bytes contents)
{
    *LIST_ADD(&offers) = (struct offer){suffix, contents};
}

const char *fuzz_take_text(struct bytes *rest)
{
    size_t length = strnlen(rest->data, rest->size), taken = MIN(length + 1, rest->size);
    const char *text = text_copy_n(rest->data, length);
    *rest = (struct bytes){rest->data + taken, rest->size - taken};
    return text;
}

_Noreturn void fuzz_fail(const char *what, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, what);
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* These two keep their results in the arena for good. */
    path_cwd();
    phase_name(PHASE_OTHER);
    const struct block *lasting = blocks;

    fuzz_one((struct bytes){(const char *)data, size});

    offers = (struct offer_list){0};
    while (blocks != lasting) {
        struct block *previous = blocks->previous;
        free(blocks);
        blocks = previous;
    }
    return 0;
}
