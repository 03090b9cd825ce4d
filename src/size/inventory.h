/* What some files hold: their bytes by architecture and kind, by member file and by symbol. Every
 * answer about size is worked out from this. A zeroed inventory is empty. */
#pragma once

#include "binary/sizes.h"
#include "binary/symbol.h"
#include "size/compression.h"

/* A file that is no archive, or the tables of one that is. */
struct member {
    const char *name;   /* like "pkg/lib/libk.a(k.o)" */
    const char *key;    /* the same without the operand, so that two versions share it */
    const char *source; /* where the build was traced */
    uint64_t digest;    /* only where `wants_digests` is set */
    int64_t shipped_bytes, unpacked_bytes, device_bytes;
    bool is_linked; /* a program or a shared library */
};

struct symbol_name {
    const char *mangled, *readable;
    const struct module *relocatable; /* a relocatable module that defines it */
    bool is_loaded;                   /* A module that the driver loads defines it. */
};

/* The equal copies of a symbol for one architecture in one member. */
struct holding {
    struct symbol_name *name;
    const char *arch;
    const struct member *member;
    uint64_t digest;
    int64_t copies, registers;
    int64_t own_bytes;                     /* of one copy, unpacked */
    int64_t shipped_bytes, unpacked_bytes; /* of all */
    enum symbol_role role;
    enum code_place place;
};

/* One container of a fatbin: the code of a source file, from which the driver picks one entry. */
struct module {
    struct strings archs;
    enum code_place place;
    struct member *member;
    struct size size;
    uint64_t signature; /* the sum of inventory_signature over its functions */
    const struct symbol_name *first_function; /* NULL if it has no code that we can read */
    const struct symbol_name *first_kernel;
};

/* The entries with one architecture, packing and place. */
struct entry_group {
    const char *arch;
    enum packing packing;
    enum code_place place;
    int64_t entries, functions, shipped_bytes, unpacked_bytes;
    int newest_release, newest_ptx; /* as 129 for CUDA 12.9, and 88 for PTX 8.8 */
};

struct opened_entry {
    struct fatbin_entry entry;
    struct bytes code;                    /* unpacked; empty if it cannot be */
    int64_t shipped_bytes, framing_bytes; /* in the file on disk, so less in a wheel */
};

struct inventory {
    const char *title; /* for people; NULL if there is nothing to measure */
    bool wants_digests, is_in_package;
    bool has_recorded_part; /* Records give sizes and functions, but no entries or modules. */
    int64_t file_bytes, device_bytes;
    struct size_tally sizes;
    struct compression compression;
    struct strings notes;
    struct {
        LIST_OF(struct member *);
    } members;
    struct {
        LIST_OF(struct holding *);
    } holdings;
    struct {
        LIST_OF(struct module *);
    } modules;
    struct {
        LIST_OF(struct entry_group);
    } groups;
    struct hash_map names, holdings_by_identity;
};

struct member *inventory_add_member(struct inventory *inventory, const char *name, const char *key);
/* Moves some device code of `whole` to a new member for its source, and returns that. */
struct member *inventory_split_member(struct inventory *inventory, struct member *whole,
                                      const char *source, struct size size);
void inventory_add_size(struct inventory *inventory, struct member *member, struct size size);
/* `holding` lacks its name, which `mangled` gives. Returns that name. */
struct symbol_name *inventory_add_holding(struct inventory *inventory, struct bytes mangled,
                                          struct holding holding);
/* Returns why the entry cannot be read, or NULL. */
const char *inventory_add_entry(struct inventory *inventory, struct member *member,
                                const struct opened_entry *opened);
/* What a function adds to the signature of its module. No link, strip or packing changes it. */
uint64_t inventory_signature(struct bytes mangled, const char *arch, int64_t kernel_bytes);
