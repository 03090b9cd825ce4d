/* The process is short-lived, so memory is taken from an arena and lasts until exit. A loop over
 * very many records gives its memory back with a mark. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct arena_region {
    struct block *blocks;
    char *unused;
    size_t unused_size;
};

struct arena_mark {
    struct arena_region temporary;
    bool was_temporary;
};

/* Zeroed memory. Aborts when there is none. */
void *arena_alloc(size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(type) ((type *)arena_alloc(sizeof(type)))

/* What is allocated between these two is freed by the second. A list that is older than the mark
 * must therefore not grow in between. */
struct arena_mark arena_mark(void);
void arena_release(struct arena_mark mark);

/* For code that remembers what it makes: from here to the end of the block, memory lasts until
 * exit, whatever marks its callers have set. */
#define ARENA_LASTING \
    __attribute__((cleanup(arena_end_lasting), unused)) bool was_temporary = arena_start_lasting()
bool arena_start_lasting(void);
void arena_end_lasting(const bool *was_temporary);
