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

static struct arena_region lasting, temporary;
static bool is_temporary;

static char *new_block(struct arena_region *region, size_t size)
{
    struct block *block = calloc(1, sizeof *block + size);
    if (!block)
        abort();
    block->previous = region->blocks;
    region->blocks = block;
    return block->bytes;
}

static void start_block(struct arena_region *region)
{
    region->unused = new_block(region, BLOCK_SIZE);
    region->unused_size = BLOCK_SIZE;
}

void *arena_alloc(size_t size)
{
    struct arena_region *region = is_temporary ? &temporary : &lasting;
    if (size + 1 > BLOCK_SIZE / 4)
        return new_block(region, size);
    size = (size / alignof(max_align_t) + 1) * alignof(max_align_t);
    if (size > region->unused_size)
        start_block(region);
    region->unused_size -= size;
    return region->unused + region->unused_size;
}

struct arena_mark arena_mark(void)
{
    /* Otherwise every round of a loop could start and free a block. */
    if (temporary.unused_size + 1 <= BLOCK_SIZE / 4)
        start_block(&temporary);
    struct arena_mark mark = {temporary, is_temporary};
    is_temporary = true;
    return mark;
}

void arena_release(struct arena_mark mark)
{
    struct arena_region then = mark.temporary;
    size_t untouched = temporary.unused == then.unused ? temporary.unused_size : 0;
    if (then.unused)
        memset(then.unused + untouched, 0, then.unused_size - untouched);
    while (temporary.blocks != then.blocks) {
        struct block *previous = temporary.blocks->previous;
        free(temporary.blocks);
        temporary.blocks = previous;
    }
    temporary = then;
    is_temporary = mark.was_temporary;
}

bool arena_start_lasting(void)
{
    bool was_temporary = is_temporary;
    is_temporary = false;
    return was_temporary;
}

void arena_end_lasting(const bool *was_temporary)
{
    is_temporary = *was_temporary;
}
