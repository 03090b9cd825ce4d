#include "experiment/sameness.h"

#include "base/hash.h"
#include "binary/code.h"
#include "binary/ptx.h"
#include "cuda/demangle.h"
#include "cuda/origin.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Such a namespace is "35_GLOBAL__N__9a81618c_4_a_cu__Z2goPi": its length, a mark, a hash, and the
 * file's name with its length. Returns its end, and moves `*start` back to its length. */
static const char *end_of_file_space(const char **start, const char *mark, const char *name)
{
    enum { HASH_LENGTH = 8 };
    const char *hash = *start + strlen(mark);
    if (strspn(hash, "0123456789abcdef") != HASH_LENGTH || hash[HASH_LENGTH] != '_')
        return NULL;
    char *file;
    size_t least = strtoul(hash + HASH_LENGTH + 1, &file, 10) + (size_t)(file - *start);
    for (const char *digit = *start; digit > name && isdigit((unsigned char)digit[-1]);) {
        size_t length = strtoul(--digit, NULL, 10);
        if (length > least && length <= strlen(*start)) {
            const char *end = *start + length;
            *start = digit;
            return end;
        }
    }
    return NULL;
}

static const char *without_file_spaces(const char *name, const char *mark)
{
    const char *start = strstr(name, mark);
    for (const char *end; start && (end = end_of_file_space(&start, mark, name));) {
        name = text_format("%.*s@%s", (int)(start - name), name, end);
        start = strstr(name, mark);
    }
    return name;
}

uint64_t sameness_key(struct bytes name)
{
    if (!memmem(name.data, name.size, "_GLOBAL__N__", strlen("_GLOBAL__N__")) &&
        !memmem(name.data, name.size, "_INTERNAL_", strlen("_INTERNAL_")))
        return hash_bytes(0, name.data, name.size);
    const char *text = without_file_spaces(
        without_file_spaces(text_copy_n(name.data, name.size), "_GLOBAL__N__"), "_INTERNAL_");
    /* A kernel's stub has the kernel's mangled name within its own, behind the length of both. */
    return hash_text(0, text_or(strstr(text, "__device_stub_"), text));
}

uint64_t sameness_name_key(const char *name)
{
    return sameness_key((struct bytes){name, strlen(name)});
}

/* Relocations name their targets by an index, which tells nothing beyond the file. */
static uint64_t digest_of_relocations(const struct elf *elf, const struct elf_section *section)
{
    struct elf_section table = elf_section(elf, section->header.sh_link);
    struct elf_symbols symbols = elf_symbols(elf, table);
    size_t size = section->header.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    uint64_t digest = 0;
    for (size_t at = 0; at + size <= section->contents.size; at += size) {
        Elf64_Rela use = {0};
        memcpy(&use, section->contents.data + at, size);
        Elf64_Sym target = elf_symbol(symbols, ELF64_R_SYM(use.r_info));
        const char *name = ELF64_ST_TYPE(target.st_info) == STT_SECTION
                               ? elf_section(elf, target.st_shndx).name
                               : elf_string(symbols.names, target.st_name);
        use.r_info = ELF64_R_TYPE(use.r_info);
        digest += hash_bytes(sameness_name_key(name), &use, sizeof use);
    }
    return digest;
}

static bool holds_relocations(const struct elf_section *section)
{
    return section->header.sh_type == SHT_RELA || section->header.sh_type == SHT_REL;
}

static uint64_t digest_of_exports(const struct elf *elf, const struct elf_section *table)
{
    struct elf_symbols symbols = elf_symbols(elf, *table);
    uint64_t digest = 0;
    for (size_t i = 0; i < symbols.count; i++) {
        Elf64_Sym symbol = elf_symbol(symbols, i);
        uint64_t key = sameness_name_key(elf_string(symbols.names, symbol.st_name));
        symbol.st_name = 0;
        if (ELF64_ST_BIND(symbol.st_info) != STB_LOCAL)
            digest += hash_bytes(key, &symbol, sizeof symbol);
    }
    return digest;
}

uint64_t sameness_digest(const char *object)
{
    struct mapping mapping = mapping_open(object);
    struct elf elf = {0};
    uint64_t digest = elf_open(mapping.image, &elf) && elf.header.e_type == ET_REL;
    for (size_t i = 0; digest && i < elf.section_count; i++) {
        struct elf_section section = elf_section(&elf, i);
        uint64_t named =
            hash_number(hash_text(digest, section.name), (int64_t)section.header.sh_size);
        if (section.header.sh_type == SHT_SYMTAB)
            digest = hash_number(digest, (int64_t)digest_of_exports(&elf, &section));
        else if (holds_relocations(&section) &&
                 elf_section(&elf, section.header.sh_info).header.sh_flags & SHF_ALLOC)
            digest = hash_number(named, (int64_t)digest_of_relocations(&elf, &section));
        /* Under -flto the host's code is in sections that are never loaded. */
        else if (section.header.sh_flags & (SHF_ALLOC | SHF_EXCLUDE))
            digest = hash_bytes(named, section.contents.data, section.contents.size);
    }
    mapping_close(&mapping);
    return digest;
}

struct device_reading {
    struct program_parts *parts;
    const char *arch;
    bool is_relocatable;         /* Then other files can use what the host never names, */
    struct hash_map unreachable; /* except for these, by the key of a name. */
};

static void add_part(const struct device_reading *reading, const char *aspect, const char *name,
                     uint64_t digest)
{
    /* The compiler numbers its string literals, so only their contents tell them apart. */
    uint64_t key =
        *name == '$' || text_starts(name, "__unnamed_") ? digest : sameness_name_key(name);
    const char *shown = text_starts(name, "_Z") ? demangle_start(name) : name;
    bool may_go =
        !reading->is_relocatable || hash_map_get(&reading->unreachable, sameness_name_key(name));
    *LIST_ADD(reading->parts) =
        (struct program_part){hash_text(hash_text(key, aspect), reading->arch), digest,
                              text_copy(*name == '$' ? "a string" : shown), may_go};
}

/* Another file cannot name a local symbol or a variable within a function, and it makes its own
 * copy of a library's template. A project's weak symbol may be its one explicit instantiation. */
static void find_unreachable(struct device_reading *reading, const struct elf *elf)
{
    struct elf_symbols symbols = elf_symbols(elf, elf_find(elf, ".symtab"));
    for (size_t i = 0; i < symbols.count; i++) {
        Elf64_Sym symbol = elf_symbol(symbols, i);
        const char *name = elf_string(symbols.names, symbol.st_name);
        *hash_map_at(&reading->unreachable, sameness_name_key(name)) =
            ELF64_ST_BIND(symbol.st_info) == STB_LOCAL || text_starts(name, "_ZZ") ||
            (ELF64_ST_BIND(symbol.st_info) == STB_WEAK &&
             origin_is_surely_library(demangle_start(name)));
    }
}

static void add_symbol(void *context, const struct symbol *symbol)
{
    add_part(context, "bytes", text_copy_n(symbol->name.data, symbol->name.size), symbol->digest);
}

static bool read_cubin(struct device_reading *reading, struct bytes cubin)
{
    struct elf elf;
    struct kernel_list kernels = {0};
    if (!elf_open(cubin, &elf))
        return false;
    if (reading->is_relocatable)
        find_unreachable(reading, &elf);
    if (!cubin_walk_symbols(&elf, add_symbol, reading) ||
        !cubin_read(cubin, NULL, reading->arch, &kernels, &(struct function_list){0}))
        return false;
    FOR_EACH (kernel, &kernels) {
        int64_t limits[] = {kernel->max_threads, kernel->shared_bytes, kernel->constant_bytes};
        add_part(reading, "limits", kernel->name, hash_bytes(0, limits, sizeof limits));
    }
    for (size_t i = 0; i < elf.section_count; i++) {
        struct elf_section section = elf_section(&elf, i);
        const char *literals = text_after(section.name, ".nv.constant2."),
                   *code = strstr(section.name, ".text.");
        if (literals)
            add_part(reading, "literals", literals,
                     hash_bytes(0, section.contents.data, section.contents.size));
        else if (code && holds_relocations(&section))
            add_part(reading, "uses", code + strlen(".text."),
                     digest_of_relocations(&elf, &section));
    }
    return true;
}

/* PTX numbers its labels through the whole file, so the cubin that was made from it is compared. */
static bool has_its_cubin(const struct code_list *entries, const struct fatbin_entry *ptx)
{
    FOR_EACH (entry, entries)
        if (entry->kind == CODE_CUBIN && ptx->arch &&
            text_equal(entry->arch, text_replace(ptx->arch, "compute_", "sm_")))
            return true;
    return false;
}

bool sameness_read_device_code(const char *object, struct program_parts *parts)
{
    struct mapping mapping = mapping_open(object);
    struct code_list entries = code_find(mapping.image, &mapping);
    struct elf elf;
    bool is_read = elf_open(mapping.image, &elf);
    bool is_relocatable = is_read && elf_find(&elf, "__nv_relfatbin").contents.size;
    FOR_EACH (entry, &entries) {
        if (entry->kind == CODE_PTX && has_its_cubin(&entries, entry))
            continue;
        struct device_reading reading = {parts, entry->arch, is_relocatable, {0}};
        struct bytes code = fatbin_open(entry, FATBIN_LARGEST_ENTRY);
        is_read &= entry->kind == CODE_PTX ? ptx_walk_symbols(code, add_symbol, &reading)
                                           : read_cubin(&reading, code);
        fatbin_close(entry, code);
    }
    mapping_close(&mapping);
    return is_read;
}

const struct program_part *sameness_first_missing(const struct program_parts *parts,
                                                  const struct program_parts *others, size_t *gone)
{
    struct hash_map known = {0};
    FOR_EACH (other, others) {
        *hash_map_at(&known, other->key) = 1;
        *hash_map_at(&known, hash_number(other->key, (int64_t)other->digest)) = 1;
    }
    FOR_EACH (part, parts) {
        if (hash_map_get(&known, hash_number(part->key, (int64_t)part->digest)))
            continue;
        if (!gone || !part->may_go || hash_map_get(&known, part->key))
            return part;
        ++*gone;
    }
    return NULL;
}
