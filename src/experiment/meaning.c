#include "experiment/meaning.h"

#include "base/arena.h"
#include "base/hash.h"
#include "cuda/demangle.h"
#include "cuda/origin.h"

#include <ctype.h>
#include <string.h>

#define NO_CONTENTS ".cfi_* .loc .file .ident .align .p2align .balign .hidden .local .addrsig*"
#define USUAL_SECTIONS ".text* .data* .rodata* .bss* .tdata* .tbss* .gcc_except_table*"
#define START_SECTIONS ".init_array* .fini_array* .preinit_array* .ctors* .dtors*"
/* The compilers' own functions that initialise a file's variables. */
#define INITIALISERS "_GLOBAL__sub_* _Z41__static_initialization_* __cxx_global_var_init*"

#define PLACEMENT_NEW "_ZnwmPv _ZnamPv _ZdlPvS_ _ZdaPvS_"

/* What nvcc adds to every file, and to every kernel. */
#define OF_NVCC \
    "__device_stub_* __wrapper__device_stub_* __cuda* __fatbin* __nv* __sti__* __module_id*"

enum linkage { LOCAL, WEAK, STRONG };

struct keys {
    LIST_OF(uint64_t);
};

struct definition {
    const char *name, *section;
    uint64_t digest;
    struct keys uses;
    bool is_used, is_resolved;
};

struct assembly {
    LIST_OF(struct definition);
    struct hash_map places, linkages, functions; /* by the key of a name */
    struct hash_map labels;                      /* the local ones of the last definition */
    struct keys starters;
    const char *section;
    bool is_open, is_in_function; /* The lines that follow belong to the last definition. */
};

/* A literal or an initialiser is numbered or named by chance, and is known by its contents. */
static bool is_nameless(const char *name)
{
    return strchr(name, '.') || text_among(name, INITIALISERS);
}

/* Its first identifiers, whether it is a function, its local variable, a guard or a vtable. */
static const char *shown_name(const char *name)
{
    const char *rest = text_starts(name, "_Z") ? name + strspn(name, "_ZNKLGVTISHW") : NULL;
    if (!rest)
        return name;
    if ((rest[-1] == 'S' && islower((unsigned char)*rest)) || text_among(name, PLACEMENT_NEW))
        return "std::...";
    return *demangle_start(rest) ? demangle_start(rest) : name;
}

/* Where they are not used, most libraries leave only constants in a file, so all else under their
 * names is compared. */
static bool is_left_by_library(const char *shown, const char *section)
{
    return origin_is_surely_library(shown) ||
           (origin_is_library(shown) && text_among(section, ".rodata* .data.rel.ro*"));
}

/* A library's header cannot make a strong definition, so that is the project's whatever its name.
 * Other names that start with two underscores are nvcc's, as are the device code, which is compared
 * by itself, and the lists of what the host refers to under -rdc. CUB brings NVTX along. */
static bool is_own(const struct assembly *assembly, const struct definition *definition)
{
    const char *name = definition->name;
    if (is_nameless(name))
        return false;
    const char *shown = shown_name(name);
    if (hash_map_get(&assembly->linkages, sameness_name_key(name)) == STRONG)
        return !text_among(shown, OF_NVCC);
    return !text_among(shown, "__* fatbinData hostRef* nvtx* InitializeInjectionNvtx*") &&
           !is_left_by_library(shown, definition->section);
}

static void define(struct assembly *assembly, const char *name, const char *section)
{
    *LIST_ADD(assembly) = (struct definition){.name = name, .section = section};
    *hash_map_at(&assembly->places, sameness_name_key(name)) = assembly->count;
    assembly->labels = (struct hash_map){0};
    assembly->is_open = true;
    assembly->is_in_function = hash_map_get(&assembly->functions, sameness_name_key(name));
}

static void add_word(struct assembly *assembly, struct definition *definition, const char *word)
{
    uint64_t key = sameness_name_key(word), value = key;
    if (is_nameless(word)) {
        size_t *number = hash_map_at(&assembly->labels, key);
        value = *number = *number ? *number : assembly->labels.count;
    }
    definition->digest = hash_number(definition->digest, (int64_t)value);
    *LIST_ADD(&definition->uses) = key;
}

/* The first word is the instruction or the directive. */
static void add_line(struct assembly *assembly, const char *line, size_t first_length)
{
    struct definition *definition = &assembly->items[assembly->count - 1];
    const char *at = line + first_length, *plain = line;
    while (*at && *at != '"') {
        size_t length = strspn(at, DEMANGLE_WORD ".");
        if (length && !isdigit((unsigned char)*at) && (at == line || at[-1] != '%')) {
            definition->digest = hash_bytes(definition->digest, plain, (size_t)(at - plain));
            add_word(assembly, definition, text_copy_n(at, length));
            plain = at + length;
        }
        at += length ? length : 1;
    }
    definition->digest = hash_number(definition->digest, (int64_t)sameness_name_key(plain));
}

/* False if the line is contents. */
static bool read_directive(struct assembly *assembly, const char *word, const char *rest)
{
    rest += strspn(rest, " \t\"");
    const char *name = text_copy_n(rest, strcspn(rest, ", \t\""));
    if (text_among(word, ".text .data .bss .section")) {
        assembly->section = *name && text_equal(word, ".section") ? name : word;
        assembly->is_open = assembly->is_in_function;
    } else if (text_among(word, ".globl .global .weak")) {
        size_t *linkage = hash_map_at(&assembly->linkages, sameness_name_key(name));
        *linkage = text_equal(word, ".weak") || *linkage == WEAK ? WEAK : STRONG;
    } else if (text_equal(word, ".type")) {
        *hash_map_at(&assembly->functions, sameness_name_key(name)) = text_ends(rest, "function");
    } else if (text_equal(word, ".size")) {
        assembly->is_open = assembly->is_in_function = false;
    } else if (text_among(word, ".comm .set") && !assembly->is_in_function) {
        define(assembly, name, text_equal(word, ".comm") ? ".bss" : ".text");
        add_line(assembly, rest + strlen(name), 0);
        assembly->is_open = assembly->is_in_function = false;
    } else if (text_among(assembly->section, START_SECTIONS) && !text_among(word, NO_CONTENTS)) {
        *LIST_ADD(&assembly->starters) = sameness_name_key(name);
    } else {
        return text_among(word, NO_CONTENTS);
    }
    return true;
}

static void read_line(struct assembly *assembly, const char *line)
{
    line += strspn(line, " \t");
    size_t length = strcspn(line, " \t");
    if (!length || *line == '#')
        return;
    bool is_label = line[length - 1] == ':';
    if (is_label && !assembly->is_in_function)
        define(assembly, text_copy_n(line, length - 1), assembly->section);
    else if (is_label)
        add_line(assembly, line, 0);
    else if (*line != '.' || !read_directive(assembly, text_copy_n(line, length), line + length))
        if (assembly->is_open)
            add_line(assembly, line, length);
}

static struct definition *find(const struct assembly *assembly, uint64_t key)
{
    size_t place = hash_map_get(&assembly->places, key);
    return place && assembly->items ? &assembly->items[place - 1] : NULL;
}

/* With the contents of the nameless definitions that it uses. */
static uint64_t whole_digest(const struct assembly *assembly, struct definition *definition)
{
    if (definition->is_resolved)
        return definition->digest;
    definition->is_resolved = true;
    FOR_EACH (key, &definition->uses) {
        struct definition *used = find(assembly, *key);
        if (used && is_nameless(used->name))
            definition->digest =
                hash_number(definition->digest, (int64_t)whole_digest(assembly, used));
    }
    return definition->digest;
}

/* The libraries' own initialisers, such as that of <iostream>, may come and go. */
static const char *own_part_behind(const struct assembly *assembly,
                                   const struct definition *definition, int depth)
{
    if (!definition || is_own(assembly, definition))
        return definition ? definition->name : NULL;
    const char *found = NULL;
    FOR_EACH (key, &definition->uses)
        if (!found && depth && is_nameless(definition->name))
            found = own_part_behind(assembly, find(assembly, *key), depth - 1);
    return found;
}

static void add_part(struct program_parts *parts, const struct assembly *assembly,
                     struct definition *definition)
{
    uint64_t digest = whole_digest(assembly, definition);
    bool has_name = !is_nameless(definition->name);
    const char *name = has_name ? shown_name(definition->name) : "an initialiser";
    uint64_t key = has_name ? sameness_name_key(definition->name) : digest;
    ARENA_LASTING;
    *LIST_ADD(parts) = (struct program_part){key, digest, text_copy(name), false};
}

static struct keys find_roots(const struct assembly *assembly, struct meaning *meaning)
{
    enum { DEEPEST_INITIALISER = 3 };
    struct keys roots = {0};
    FOR_EACH (starter, &assembly->starters) {
        const char *own = own_part_behind(assembly, find(assembly, *starter), DEEPEST_INITIALISER);
        if (own) {
            meaning->initialiser = text_lasting(shown_name(own));
            *LIST_ADD(&roots) = *starter;
        }
    }
    FOR_EACH (definition, assembly) {
        if (!is_own(assembly, definition))
            continue;
        if (hash_map_get(&assembly->linkages, sameness_name_key(definition->name)) != LOCAL ||
            !text_among(definition->section, USUAL_SECTIONS))
            *LIST_ADD(&roots) = sameness_name_key(definition->name);
        else if (text_among(definition->section, ".data* .bss* .tdata* .tbss*") &&
                 !text_starts(definition->section, ".data.rel.ro"))
            add_part(&meaning->statics, assembly, definition);
    }
    return roots;
}

struct meaning meaning_read(struct bytes text)
{
    struct arena_mark mark = arena_mark();
    struct assembly assembly = {.section = ".text"};
    struct meaning meaning = {0};
    for (size_t at = 0; at < text.size;) {
        const char *end = memchr(text.data + at, '\n', text.size - at);
        size_t length = end ? (size_t)(end - text.data) - at : text.size - at;
        read_line(&assembly, text_copy_n(text.data + at, length));
        at += length + 1;
    }
    for (struct keys open = find_roots(&assembly, &meaning); open.count;) {
        struct definition *definition = find(&assembly, open.items[--open.count]);
        if (!definition || definition->is_used)
            continue;
        definition->is_used = true;
        if (!strchr(definition->name, '.'))
            add_part(&meaning.used, &assembly, definition);
        FOR_EACH (key, &definition->uses)
            *LIST_ADD(&open) = *key;
    }
    arena_release(mark);
    return meaning;
}
