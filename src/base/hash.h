/* XXH3 with 64 bits, for ids and digests. It is no defence against chosen collisions.
 * Databases store its results, so it is part of their format and must never change. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each takes the hash so far, 0 at the start, and never returns 0. */
uint64_t hash_bytes(uint64_t hash, const void *data, size_t size);
uint64_t hash_text(uint64_t hash, const char *text);
uint64_t hash_number(uint64_t hash, int64_t number);

/* A set of hashes, each with a number or with a pointer. A zeroed map is empty. */
struct hash_map {
    struct hash_slot *slots;
    size_t count, capacity;
};

/* The number kept for `hash`, which is 0 when new. The address holds until the next call. */
size_t *hash_map_at(struct hash_map *map, uint64_t hash);
/* The same number, without adding `hash`. */
size_t hash_map_get(const struct hash_map *map, uint64_t hash);
/* Returns `pointer`. */
void *hash_map_put(struct hash_map *map, uint64_t hash, const void *pointer);
/* NULL if nothing was put there. */
void *hash_map_find(const struct hash_map *map, uint64_t hash);
void hash_map_clear(struct hash_map *map);

/* The hash of format 1. Three of its results reach beyond one database, so every release must
 * compute them alike: `kernels.code_hash`, the id of a build that NVCC_TRACE_BUILD names, and the
 * name of a spool's folder. Everything else uses hash.h. */

uint64_t frozen_hash(const void *data, size_t size);
