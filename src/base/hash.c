#include "base/hash.h"

#include "base/arena.h"

#include <endian.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct hash_slot {
    uint64_t hash;
    union {
        size_t value;
        void *pointer;
    };
};

uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    hash = XXH3_64bits_withSeed(data, size, hash);
    return hash ? hash : 1;
}

uint64_t hash_number(uint64_t hash, int64_t number)
{
    uint64_t word = htole64((uint64_t)number);
    return hash_bytes(hash, &word, sizeof word);
}

uint64_t hash_text(uint64_t hash, const char *text)
{
    return text ? hash_bytes(hash, text, strlen(text)) : hash_number(hash, -1);
}

static struct hash_slot *find_slot(const struct hash_map *map, uint64_t hash)
{
    size_t at = hash & (map->capacity - 1);
    while (map->slots[at].hash && map->slots[at].hash != hash)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static void grow(struct hash_map *map)
{
    struct hash_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 64;
    map->slots = arena_alloc(map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].hash)
            *find_slot(map, old.slots[i].hash) = old.slots[i];
}

static struct hash_slot *claim_slot(struct hash_map *map, uint64_t hash)
{
    if (4 * map->count >= 3 * map->capacity && !(map->count && find_slot(map, hash)->hash))
        grow(map);
    struct hash_slot *slot = find_slot(map, hash);
    map->count += !slot->hash;
    slot->hash = hash;
    return slot;
}

size_t *hash_map_at(struct hash_map *map, uint64_t hash)
{
    return &claim_slot(map, hash)->value;
}

size_t hash_map_get(const struct hash_map *map, uint64_t hash)
{
    return map->count ? find_slot(map, hash)->value : 0;
}

void *hash_map_put(struct hash_map *map, uint64_t hash, const void *pointer)
{
    claim_slot(map, hash)->pointer = (void *)pointer;
    return (void *)pointer;
}

void *hash_map_find(const struct hash_map *map, uint64_t hash)
{
    return map->count ? find_slot(map, hash)->pointer : NULL;
}

void hash_map_clear(struct hash_map *map)
{
    if (map->count)
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93U;
    return hash ^ (hash >> 29);
}

uint64_t frozen_hash(const void *data, size_t size)
{
    const char *bytes = data;
    uint64_t hash = 0, word;
    size_t done = 0;
    for (; done + sizeof word <= size; done += sizeof word) {
        memcpy(&word, bytes + done, sizeof word);
        hash = mix(hash, le64toh(word));
    }
    word = 0;
    if (done < size)
        memcpy(&word, bytes + done, size - done);
    hash = mix(mix(mix(hash, le64toh(word)), 0x6e7663632d747261U), size);
    return hash ? hash : 1;
}
