#include "size/inventory.h"

#include "base/arena.h"
#include "base/value.h"
#include "binary/cubin.h"
#include "binary/ptx.h"
#include "cuda/demangle.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* No real file comes near these, and the answers would take long beyond them. */
enum { MOST_ENTRY_GROUPS = 512, MOST_HOLDINGS = 4 * 1000 * 1000 };

struct member *inventory_add_member(struct inventory *inventory, const char *name, const char *key)
{
    struct member *member = *LIST_ADD(&inventory->members) = ARENA_NEW(struct member);
    *member = (struct member){.name = name, .key = key};
    return member;
}

struct member *inventory_split_member(struct inventory *inventory, struct member *whole,
                                      const char *source, struct size size)
{
    struct member *part = inventory_add_member(inventory, whole->name, whole->key);
    part->source = source;
    part->shipped_bytes = part->device_bytes = size.shipped_bytes;
    part->unpacked_bytes = size.unpacked_bytes;
    whole->shipped_bytes -= size.shipped_bytes;
    whole->device_bytes -= size.shipped_bytes;
    bool is_known = size.unpacked_bytes != UNKNOWN && size.unpacked_bytes <= whole->unpacked_bytes;
    whole->unpacked_bytes = is_known ? whole->unpacked_bytes - size.unpacked_bytes : UNKNOWN;
    return part;
}

static void count(struct inventory *inventory, struct member *member, struct size size)
{
    inventory->file_bytes += size.shipped_bytes;
    inventory->device_bytes += size.arch ? size.shipped_bytes : 0;
    member->shipped_bytes += size.shipped_bytes;
    member->device_bytes += size.arch ? size.shipped_bytes : 0;
    member->unpacked_bytes = sum_or_unknown(member->unpacked_bytes, size.unpacked_bytes);
}

void inventory_add_size(struct inventory *inventory, struct member *member, struct size size)
{
    sizes_add(&inventory->sizes, size);
    count(inventory, member, size);
}

/* Demangling makes several copies of a name, which can be kilobytes long. */
static const char *readable_name(const char *mangled)
{
    struct arena_mark mark = arena_mark();
    const char *name = demangle_without_file(demangle_short(mangled));
    name = text_equal(name, mangled) ? mangled : text_lasting(name);
    arena_release(mark);
    return name;
}

static struct symbol_name *name_of(struct inventory *inventory, struct bytes mangled)
{
    uint64_t key = hash_bytes(0, mangled.data, mangled.size);
    struct symbol_name *name = hash_map_find(&inventory->names, key);
    if (!name) {
        name = hash_map_put(&inventory->names, key, ARENA_NEW(struct symbol_name));
        name->mangled = text_copy_n(mangled.data, mangled.size);
        name->readable = readable_name(name->mangled);
    }
    return name;
}

struct symbol_name *inventory_add_holding(struct inventory *inventory, struct bytes mangled,
                                          struct holding holding)
{
    holding.name = name_of(inventory, mangled);
    uint64_t identity[] = {(uintptr_t)holding.name,
                           (uintptr_t)holding.member,
                           holding.digest,
                           (uint64_t)holding.registers,
                           holding.role,
                           holding.place};
    uint64_t key = hash_bytes(hash_text(0, holding.arch), identity, sizeof identity);
    struct holding *known = hash_map_find(&inventory->holdings_by_identity, key);
    if (!known) {
        known = hash_map_put(&inventory->holdings_by_identity, key, ARENA_NEW(struct holding));
        *LIST_ADD(&inventory->holdings) = known;
        *known = holding;
        return holding.name;
    }
    known->copies += holding.copies;
    known->shipped_bytes += holding.shipped_bytes;
    known->unpacked_bytes += holding.unpacked_bytes;
    return holding.name;
}

uint64_t inventory_signature(struct bytes mangled, const char *arch, int64_t kernel_bytes)
{
    /* Records measure PTX without its blanks, so its bytes would differ. */
    uint64_t hash = hash_text(hash_bytes(0, mangled.data, mangled.size), arch);
    return hash_number(hash, text_starts(arch, "sm_") ? kernel_bytes : 0);
}

struct entry_reading {
    struct inventory *inventory;
    struct module *module;
    struct entry_group *group;
    struct holding common;
    int64_t shipped_bytes;
    size_t unpacked_bytes;
};

/* A packed entry's shipped bytes are shared among its symbols by their unpacked bytes. */
static void add_symbol(void *context, const struct symbol *symbol)
{
    struct entry_reading *reading = context;
    if (reading->inventory->holdings.count > MOST_HOLDINGS)
        return;
    struct holding holding = reading->common;
    holding.role = symbol->role;
    holding.digest = symbol->digest;
    holding.registers = symbol->registers;
    holding.own_bytes = symbol->own_bytes;
    holding.unpacked_bytes = symbol->total_bytes;
    holding.shipped_bytes = (int64_t)((__uint128_t)symbol->total_bytes * reading->shipped_bytes /
                                      reading->unpacked_bytes);
    struct symbol_name *name = inventory_add_holding(reading->inventory, symbol->name, holding);
    if (symbol->role == SYMBOL_DATA)
        return;
    reading->group->functions++;
    reading->module->signature += inventory_signature(
        symbol->name, holding.arch, symbol->role == SYMBOL_KERNEL ? symbol->own_bytes : 0);
    if (!reading->module->first_function)
        reading->module->first_function = name;
    if (!reading->module->first_kernel && symbol->role == SYMBOL_KERNEL)
        reading->module->first_kernel = name;
    name->is_loaded |= holding.place == PLACE_LOADED;
    if (holding.place == PLACE_RELOCATABLE)
        name->relocatable = reading->module;
}

static bool read_symbols(struct entry_reading *reading, enum code_kind kind, struct bytes code)
{
    struct entry_group *group = reading->group;
    if (kind == CODE_PTX) {
        group->newest_ptx = MAX(group->newest_ptx, ptx_version(code));
        return ptx_walk_symbols(code, add_symbol, reading);
    }
    struct elf elf;
    if (elf_damage(code) || !elf_open(code, &elf))
        return false;
    int release = cubin_release(&elf);
    group->newest_release = MAX(group->newest_release, release);
    return cubin_walk_symbols(&elf, add_symbol, reading);
}

static struct entry_group *group_of(struct inventory *inventory, const struct fatbin_entry *entry)
{
    FOR_EACH (group, &inventory->groups)
        if (group->packing == entry->packing && group->place == entry->place &&
            text_equal(group->arch, entry->arch))
            return group;
    struct entry_group *group = LIST_ADD(&inventory->groups);
    *group =
        (struct entry_group){.arch = entry->arch, .packing = entry->packing, .place = entry->place};
    return group;
}

static struct module *module_of(struct inventory *inventory, const struct fatbin_entry *entry)
{
    if (entry->is_first || !inventory->modules.count)
        *LIST_ADD(&inventory->modules) = ARENA_NEW(struct module);
    struct module *module = inventory->modules.items[inventory->modules.count - 1];
    module->place = entry->place;
    strings_add_once(&module->archs, entry->arch);
    return module;
}

static const char *why_unread(const struct fatbin_entry *entry, struct bytes code)
{
    const char *library = unpack_missing_library(entry->packing);
    if (library)
        return text_format("unpacking it needs %s, which is missing", library);
    return text_format("its code for %s is damaged%s", entry->arch,
                       code.size ? "" : ", and does not unpack");
}

const char *inventory_add_entry(struct inventory *inventory, struct member *member,
                                const struct opened_entry *opened)
{
    const struct fatbin_entry *entry = &opened->entry;
    struct entry_group *group = group_of(inventory, entry);
    struct entry_reading reading = {
        .inventory = inventory,
        .module = module_of(inventory, entry),
        .group = group,
        .common = {.arch = group->arch, .member = member, .copies = 1, .place = entry->place},
        .shipped_bytes = opened->shipped_bytes,
        .unpacked_bytes = opened->code.size};
    bool is_sound = opened->code.size && read_symbols(&reading, entry->kind, opened->code);
    sizes_add_entry(&inventory->sizes, entry, opened->code, opened->shipped_bytes,
                    opened->framing_bytes);

    int64_t shipped = opened->shipped_bytes + opened->framing_bytes;
    int64_t unpacked = sum_or_unknown(sizes_believable(entry->unpacked_size, entry->shipped.size),
                                      (int64_t)(entry->whole.size - entry->shipped.size));
    count(inventory, member, (struct size){entry->arch, NULL, shipped, unpacked});
    reading.module->member = member;
    reading.module->size.shipped_bytes += shipped;
    reading.module->size.unpacked_bytes =
        sum_or_unknown(reading.module->size.unpacked_bytes, unpacked);
    group->entries++;
    group->shipped_bytes += shipped;
    group->unpacked_bytes = sum_or_unknown(group->unpacked_bytes, unpacked);

    if (inventory->groups.count > MOST_ENTRY_GROUPS || inventory->holdings.count > MOST_HOLDINGS)
        return "it has more architectures or functions than any real file";
    if (is_sound || entry->kind == CODE_LTO || entry->kind == CODE_OTHER)
        return NULL;
    /* A program may keep its own code in any form, and decode it before the driver sees it. */
    if (fatbin_is_readable(entry) &&
        (entry->place != PLACE_EMBEDDED || unpack_missing_library(entry->packing)))
        return why_unread(entry, opened->code);
    strings_add_once(&inventory->notes, "Some device code is in a form that cannot be read. Its "
                                        "bytes are counted, but its kernels are not.");
    return NULL;
}
