/* Walks the device code in a fatbin file, or in a section of them. Any bytes are safe input.
 *
 * Such bytes are a row of containers. Each has a header and then its entries, and each entry has a
 * header and then one cubin, PTX text or LTO IR for one architecture, perhaps packed. */
#pragma once

#include "base/text.h"

#include <stdint.h>

/* Unpacks and packs zstd frames and LZ4 blocks. */

enum packing { PACKING_NONE, PACKING_LZ4, PACKING_ZSTD, PACKING_OTHER };

/* The name of the library for this packing if it cannot be loaded, or else NULL. */
const char *unpack_missing_library(enum packing packing);
/* True if the library is there and `packed` gave exactly `size` bytes. */
bool unpack(enum packing packing, struct bytes packed, char *out, size_t size);
/* How large `code` would be if it were packed, or 0 on failure. */
size_t unpack_size_if_packed(enum packing packing, int level, struct bytes code);

#define FATBIN_LARGEST_ENTRY ((uint64_t)4 << 30) /* unpacked */

enum code_kind { CODE_CUBIN, CODE_PTX, CODE_LTO, CODE_OTHER };

enum code_place {
    PLACE_LOADED,      /* in .nv_fatbin, which the runtime loads, or in a file of its own */
    PLACE_RELOCATABLE, /* in __nv_relfatbin, for a device link */
    PLACE_EMBEDDED,    /* in the host's data, for the program to load itself */
};

struct fatbin_entry {
    enum code_kind kind;
    const char *arch; /* "sm_90a", "compute_80" or "lto_90" */
    enum packing packing;
    struct bytes shipped;
    uint64_t unpacked_size; /* as the header tells it */
    struct bytes whole;     /* with its header and padding, and the container's if it is first */
    bool is_first;          /* of its container */
    enum code_place place;  /* Only layout_walk knows this. */
};

/* Start with {.rest = BYTES}. */
struct fatbin {
    struct bytes rest, entries;
    bool is_damaged; /* Something other than padding was stepped over. */
};

/* Whether `image` starts as a fatbin does. */
bool fatbin_is(struct bytes image);
/* Whether the host's section of this name holds fatbins. */
bool fatbin_is_section(const char *name);
/* The sound container at the start of `data`, or nothing. Other data rarely passes for one. */
struct bytes fatbin_container_at(struct bytes data);
/* A cubin or a PTX text outside any fatbin, as an entry. */
struct fatbin_entry fatbin_bare_entry(enum code_kind kind, const char *arch, struct bytes code);
/* False after the last entry. What is damaged is stepped over. */
bool fatbin_next(struct fatbin *fatbin, struct fatbin_entry *entry);

/* Whether it is a cubin or PTX, and its packing is one that we know. */
bool fatbin_is_readable(const struct fatbin_entry *entry);
/* The entry's code. It is empty if that is packed and larger than `limit`, if it is damaged, or if
 * the library that unpacks it is missing. Hand it to fatbin_close afterwards. */
struct bytes fatbin_open(const struct fatbin_entry *entry, uint64_t limit);
void fatbin_close(const struct fatbin_entry *entry, struct bytes code);
