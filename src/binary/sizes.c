#include "binary/sizes.h"

#include "base/value.h"
#include "binary/archive.h"
#include "binary/cubin_format.h"
#include "binary/elf.h"
#include "binary/layout.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static struct size *row_of(struct size_tally *tally, const char *arch, const char *kind)
{
    size_t *position = hash_map_at(&tally->positions, hash_text(hash_text(0, arch), kind));
    if (!*position || !tally->rows.items) {
        *LIST_ADD(&tally->rows) = (struct size){.arch = arch, .kind = kind};
        *position = tally->rows.count;
    }
    return &tally->rows.items[*position - 1];
}

void sizes_add(struct size_tally *tally, struct size size)
{
    struct size *row = row_of(tally, size.arch, size.kind);
    row->shipped_bytes += size.shipped_bytes;
    row->unpacked_bytes = size.unpacked_bytes != UNKNOWN && row->unpacked_bytes != UNKNOWN
                              ? row->unpacked_bytes + size.unpacked_bytes
                              : UNKNOWN;
}

int64_t sizes_believable(uint64_t unpacked, size_t shipped)
{
    return unpacked <= MAX(shipped, FATBIN_LARGEST_ENTRY) ? (int64_t)unpacked : UNKNOWN;
}

static void add_cubin(struct size_tally *tally, const char *arch, const struct elf *elf,
                      int64_t shipped)
{
    static const char *const kinds[] = {SIZE_MACHINE_CODE, SIZE_DEVICE_DATA, SIZE_LINE_INFO,
                                        SIZE_DEBUG, SIZE_METADATA};
    int64_t parts[CUBIN_PART_COUNT] = {[CUBIN_REST] = (int64_t)elf->image.size};
    struct elf_walk walk = elf_walk_start(elf);
    for (struct elf_section section; elf_walk_next(&walk, &section);) {
        parts[CUBIN_REST] -= (int64_t)section.contents.size;
        parts[cubin_part_of(section.name)] += (int64_t)section.contents.size;
    }
    int64_t left = shipped;
    for (enum cubin_part part = 0; part < CUBIN_PART_COUNT; part++) {
        int64_t share = part == CUBIN_REST
                            ? left
                            : (int64_t)((__uint128_t)parts[part] * shipped / elf->image.size);
        sizes_add(tally, (struct size){arch, kinds[part], share, parts[part]});
        left -= share;
    }
}

void sizes_add_entry(struct size_tally *tally, const struct fatbin_entry *entry, struct bytes code,
                     int64_t shipped_bytes, int64_t framing_bytes)
{
    static const char *const kinds[] = {[CODE_CUBIN] = SIZE_CUBIN,
                                        [CODE_PTX] = SIZE_PTX,
                                        [CODE_LTO] = SIZE_LTO_IR,
                                        [CODE_OTHER] = SIZE_OTHER};
    struct elf elf;
    if (entry->kind == CODE_CUBIN && elf_open(code, &elf))
        add_cubin(tally, entry->arch, &elf, shipped_bytes);
    else
        sizes_add(tally,
                  (struct size){entry->arch, kinds[entry->kind], shipped_bytes,
                                sizes_believable(entry->unpacked_size, entry->shipped.size)});
    sizes_add(tally, (struct size){entry->arch, SIZE_FRAMING, framing_bytes,
                                   (int64_t)(entry->whole.size - entry->shipped.size)});
}

static int compare_rows(const void *first, const void *second)
{
    const struct size *a = first, *b = second;
    int order = strverscmp(text_or(a->arch, ""), text_or(b->arch, ""));
    return order ? order : strcmp(a->kind, b->kind);
}

struct size_list sizes_sorted(const struct size_tally *tally)
{
    struct size_list rows = {0};
    FOR_EACH (row, &tally->rows)
        if (row->shipped_bytes || row->unpacked_bytes)
            *LIST_ADD(&rows) = *row;
    if (rows.items)
        qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);
    return rows;
}

struct size_reading {
    struct size_tally tally;
    struct mapping *mapping;
    uint64_t unpack_limit;
};

static void read_host_part(void *context, const char *kind, struct bytes part, uint64_t unpacked)
{
    struct size_reading *reading = context;
    sizes_add(&reading->tally,
              (struct size){NULL, kind, (int64_t)part.size, sizes_believable(unpacked, part.size)});
}

static void read_entry(void *context, const struct fatbin_entry *entry)
{
    struct size_reading *reading = context;
    struct bytes code =
        entry->kind == CODE_CUBIN ? fatbin_open(entry, reading->unpack_limit) : (struct bytes){0};
    sizes_add_entry(&reading->tally, entry, code, (int64_t)entry->shipped.size,
                    (int64_t)(entry->whole.size - entry->shipped.size));
    fatbin_close(entry, code);
}

static void read_file(struct size_reading *reading, struct bytes image, int depth)
{
    struct archive archive;
    if (depth >= ARCHIVE_DEEPEST || !archive_open(image, &archive)) {
        layout_walk(
            image, &(struct layout_visitor){read_host_part, read_entry, reading, reading->mapping});
        return;
    }
    int64_t tables = (int64_t)image.size;
    for (struct archive_member member; archive_next(&archive, &member);) {
        read_file(reading, member.contents, depth + 1);
        mapping_advance(reading->mapping, member.contents.size);
        tables -= (int64_t)member.contents.size;
    }
    sizes_add(&reading->tally, (struct size){NULL, SIZE_HOST_DATA, tables, tables});
}

struct size_list sizes_read(struct bytes image, struct mapping *mapping, uint64_t unpack_limit)
{
    struct size_reading reading = {.mapping = mapping, .unpack_limit = unpack_limit};
    read_file(&reading, image, 0);
    return sizes_sorted(&reading.tally);
}
