#include "binary/fatbin.h"

#include "binary/library.h"

#include <limits.h>
#include <lz4hc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zstd.h>

#define ZSTD "libzstd.so.1"
#define LZ4 "liblz4.so.1"

const char *unpack_missing_library(enum packing packing)
{
    if (packing == PACKING_ZSTD && !LOAD(ZSTD, ZSTD_decompress))
        return ZSTD;
    return packing == PACKING_LZ4 && !LOAD(LZ4, LZ4_decompress_safe) ? LZ4 : NULL;
}

static bool unpack_zstd(struct bytes packed, char *out, size_t size)
{
    __typeof__(&ZSTD_decompress) decompress = LOAD(ZSTD, ZSTD_decompress);
    return decompress && decompress(out, size, packed.data, packed.size) == size;
}

static bool unpack_lz4(struct bytes packed, char *out, size_t size)
{
    __typeof__(&LZ4_decompress_safe) decompress = LOAD(LZ4, LZ4_decompress_safe);
    return decompress && packed.size <= INT_MAX && size <= INT_MAX &&
           decompress(packed.data, out, (int)packed.size, (int)size) == (int)size;
}

bool unpack(enum packing packing, struct bytes packed, char *out, size_t size)
{
    return (packing == PACKING_ZSTD && unpack_zstd(packed, out, size)) ||
           (packing == PACKING_LZ4 && unpack_lz4(packed, out, size));
}

/* An error code is larger than any size. */
static size_t pack_zstd(struct bytes code, int level, char *out, size_t room)
{
    __typeof__(&ZSTD_compress) compress = LOAD(ZSTD, ZSTD_compress);
    size_t size = compress ? compress(out, room, code.data, code.size, level) : 0;
    return size <= room ? size : 0;
}

static size_t pack_lz4(struct bytes code, int level, char *out, size_t room)
{
    __typeof__(&LZ4_compress_HC) compress = LOAD(LZ4, LZ4_compress_HC);
    return compress && room <= INT_MAX ? compress(code.data, out, (int)code.size, (int)room, level)
                                       : 0;
}

size_t unpack_size_if_packed(enum packing packing, int level, struct bytes code)
{
    /* This is above either library's worst case. Only what is written costs memory. */
    size_t room = code.size + code.size / 128 + 128;
    char *out = malloc(room);
    if (!out)
        return 0;
    size_t size = packing == PACKING_ZSTD ? pack_zstd(code, level, out, room)
                                          : pack_lz4(code, level, out, room);
    free(out);
    return size;
}

static const char magic[] = {'\x50', '\xed', '\x55', '\xba'};

struct container_header {
    char magic[sizeof magic];
    uint16_t version, header_size;
    uint64_t entries_size;
};

struct entry_header {
    uint16_t kind, version;
    uint32_t header_size; /* with the names and options that follow these fields */
    uint64_t padded_size;
    uint32_t packed_size, options_offset;
    uint16_t code_minor, code_major;
    uint32_t arch, name_offset, name_size;
    uint64_t flags, reserved, unpacked_size;
};

enum { CONTAINER_VERSION = 1, ENTRY_VERSION = 0x101 };
enum { ENTRY_PTX = 1, ENTRY_CUBIN = 2, ENTRY_LTO = 8 };
enum {
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_ARCH_SPECIFIC = 0x100000,
    FLAG_FAMILY_SPECIFIC = 0x200000,
};

static struct bytes take(struct bytes *rest, size_t size)
{
    struct bytes taken = {rest->data, size};
    *rest = (struct bytes){rest->data + size, rest->size - size};
    return taken;
}

bool fatbin_is(struct bytes image)
{
    return image.size >= sizeof magic && memcmp(image.data, magic, sizeof magic) == 0;
}

bool fatbin_is_section(const char *name)
{
    return text_equal(name, ".nv_fatbin") || text_equal(name, "__nv_relfatbin");
}

static bool read_container_header(struct bytes data, struct container_header *header)
{
    if (data.size < sizeof *header || !fatbin_is(data))
        return false;
    memcpy(header, data.data, sizeof *header);
    return header->header_size >= sizeof *header && header->header_size <= data.size &&
           header->entries_size <= data.size - header->header_size;
}

struct bytes fatbin_container_at(struct bytes data)
{
    struct container_header container;
    struct entry_header first;
    if (!read_container_header(data, &container) || container.version != CONTAINER_VERSION ||
        container.header_size != sizeof container || container.entries_size < sizeof first)
        return (struct bytes){0};
    memcpy(&first, data.data + sizeof container, sizeof first);
    return first.version == ENTRY_VERSION ? take(&data, sizeof container + container.entries_size)
                                          : (struct bytes){0};
}

struct fatbin_entry fatbin_bare_entry(enum code_kind kind, const char *arch, struct bytes code)
{
    return (struct fatbin_entry){.kind = kind,
                                 .arch = arch,
                                 .shipped = code,
                                 .unpacked_size = code.size,
                                 .whole = code,
                                 .is_first = true};
}

/* Returns the size of its header, or 0 if there is no more. The linker pads between containers. */
static size_t enter_container(struct fatbin *fatbin)
{
    struct container_header header;
    fatbin->is_damaged |= fatbin->entries.size > 0;
    for (; fatbin->rest.size; take(&fatbin->rest, 1)) {
        if (read_container_header(fatbin->rest, &header)) {
            take(&fatbin->rest, header.header_size);
            fatbin->entries = take(&fatbin->rest, header.entries_size);
            return header.header_size;
        }
        fatbin->is_damaged |= fatbin->rest.data[0] != 0;
    }
    return 0;
}

static enum code_kind kind_of(const struct entry_header *header)
{
    if (header->kind == ENTRY_CUBIN)
        return CODE_CUBIN;
    if (header->kind == ENTRY_PTX)
        return CODE_PTX;
    return header->kind == ENTRY_LTO ? CODE_LTO : CODE_OTHER;
}

static const char *arch_of(const struct entry_header *header)
{
    static const char *const prefixes[] = {
        [CODE_CUBIN] = "sm", [CODE_PTX] = "compute", [CODE_LTO] = "lto", [CODE_OTHER] = "sm"};
    const char *suffix = header->flags & FLAG_FAMILY_SPECIFIC ? "f" : "";
    if (header->flags & FLAG_ARCH_SPECIFIC)
        suffix = "a";
    return text_format("%s_%u%s", prefixes[kind_of(header)], header->arch, suffix);
}

static enum packing packing_of(const struct entry_header *header)
{
    if (!header->packed_size)
        return PACKING_NONE;
    if (header->flags & FLAG_ZSTD)
        return PACKING_ZSTD;
    return header->flags & FLAG_LZ4 ? PACKING_LZ4 : PACKING_OTHER;
}

static bool take_entry(struct bytes *entries, struct fatbin_entry *entry)
{
    struct entry_header header;
    if (entries->size < sizeof header)
        return false;
    memcpy(&header, entries->data, sizeof header);
    if (header.header_size < sizeof header || header.header_size > entries->size ||
        header.padded_size > entries->size - header.header_size ||
        header.packed_size > header.padded_size)
        return false;
    const char *start = take(entries, header.header_size).data;
    struct bytes code = take(entries, header.padded_size);
    if (header.packed_size)
        code.size = header.packed_size;
    *entry = (struct fatbin_entry){
        .kind = kind_of(&header),
        .arch = arch_of(&header),
        .packing = packing_of(&header),
        .shipped = code,
        .unpacked_size = header.packed_size ? header.unpacked_size : code.size,
        .whole = {start, header.header_size + header.padded_size},
    };
    return true;
}

bool fatbin_next(struct fatbin *fatbin, struct fatbin_entry *entry)
{
    size_t container_header = 0;
    while (!take_entry(&fatbin->entries, entry))
        if (!(container_header = enter_container(fatbin)))
            return false;
    entry->whole.data -= container_header;
    entry->whole.size += container_header;
    entry->is_first = container_header;
    return true;
}

bool fatbin_is_readable(const struct fatbin_entry *entry)
{
    return (entry->kind == CODE_CUBIN || entry->kind == CODE_PTX) &&
           entry->packing != PACKING_OTHER;
}

struct bytes fatbin_open(const struct fatbin_entry *entry, uint64_t limit)
{
    if (entry->packing == PACKING_NONE)
        return entry->shipped;
    size_t size = entry->unpacked_size;
    /* The arena would keep every entry of a library, and abort if memory ran out. */
    char *code = size && size <= MIN(limit, FATBIN_LARGEST_ENTRY) ? malloc(size) : NULL;
    if (code && unpack(entry->packing, entry->shipped, code, size))
        return (struct bytes){code, size};
    free(code);
    return (struct bytes){0};
}

void fatbin_close(const struct fatbin_entry *entry, struct bytes code)
{
    if (entry->packing != PACKING_NONE)
        free((void *)code.data);
}
