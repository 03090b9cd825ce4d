#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#ifdef ARENA_EXACT
/* A block for each request lets AddressSanitizer see every overrun. */
#define BLOCK_SIZE 0
#else
#define BLOCK_SIZE ((size_t)64 * 1024)
#endif

struct block {
    struct block *previous;
    alignas(max_align_t) char bytes[];
};

static struct block *blocks;
static char *unused;
static size_t unused_size, keeps;

static char *new_block(size_t size)
{
    struct block *block = calloc(1, sizeof *block + size);
    if (!block)
        abort();
    block->previous = blocks;
    blocks = block;
    return block->bytes;
}

void *arena_alloc(size_t size)
{
    if (size + 1 > BLOCK_SIZE / 4)
        return new_block(size);
    size = (size / alignof(max_align_t) + 1) * alignof(max_align_t);
    if (size > unused_size) {
        unused = new_block(BLOCK_SIZE);
        unused_size = BLOCK_SIZE;
    }
    unused_size -= size;
    return unused + unused_size;
}

struct arena_mark arena_mark(void)
{
    /* Otherwise every round of a loop could start and free a block. */
    if (unused_size + 1 <= BLOCK_SIZE / 4) {
        unused = new_block(BLOCK_SIZE);
        unused_size = BLOCK_SIZE;
    }
    return (struct arena_mark){blocks, unused, unused_size, keeps};
}

void arena_release(struct arena_mark mark)
{
    if (mark.keeps != keeps)
        return;
    size_t untouched = unused == mark.unused ? unused_size : 0;
    if (mark.unused)
        memset(mark.unused + untouched, 0, mark.unused_size - untouched);
    while (blocks != mark.blocks) {
        struct block *previous = blocks->previous;
        free(blocks);
        blocks = previous;
    }
    unused = mark.unused;
    unused_size = mark.unused_size;
}

void arena_keep(void)
{
    keeps++;
}
