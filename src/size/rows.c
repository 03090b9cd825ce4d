#include "size/rows.h"

#include "base/json.h"
#include "cuda/demangle.h"
#include "cuda/short_names.h"

#include <string.h>
#include <sys/param.h>

#define OTHER_DEVICE_BYTES "(other device bytes)"
#define BYTES_KEYS "shipped_bytes share unpacked_bytes"
#define BYTES_SHOWN "shipped_bytes=shipped,share,unpacked_bytes=unpacked,"

static const struct kind {
    const char *name, *words;
    enum share share;
} kinds[] = {
    {SIZE_HOST_CODE, "host code", SHARE_CODE},
    {SIZE_HOST_DATA, "host data", SHARE_DATA},
    {SIZE_MACHINE_CODE, "machine code", SHARE_CODE},
    {SIZE_PTX, "PTX", SHARE_CODE},
    {SIZE_LTO_IR, "LTO IR", SHARE_CODE},
    {SIZE_DEVICE_DATA, "device data", SHARE_DATA},
    {SIZE_DEBUG, "debug information", SHARE_DEBUG},
    {SIZE_LINE_INFO, "line information", SHARE_DEBUG},
    {SIZE_METADATA, "kernel metadata", SHARE_REST},
    {SIZE_CUBIN, "unopened cubins", SHARE_REST},
    {SIZE_FRAMING, "fatbin headers", SHARE_REST},
    {SIZE_PACKAGING, "package headers", SHARE_REST},
    {SIZE_OTHER, "other files", SHARE_REST},
};
static const struct names kind_names = NAMES_OF(kinds, COUNT_OF(kinds) - 1);

static const struct {
    const char *heading, *keys, *shown;
} layouts[] = {
    [SIZE_BY_ARCH] =
        {"architecture", "name " BYTES_KEYS " code_bytes data_bytes debug_bytes rest_bytes",
         "code_bytes=code,data_bytes=data,debug_bytes=debug,rest_bytes=rest,name=architecture"},
    [SIZE_BY_KIND] = {"kind", "name kind " BYTES_KEYS, "name=kind"},
    [SIZE_BY_PART] = {"part", "name kind archs " BYTES_KEYS, "name=part"},
    [SIZE_BY_TEMPLATE] = {"template",
                          "name kind " BYTES_KEYS " machine_code_bytes instantiations archs",
                          "instantiations=instances,kind,_name=template"},
    [SIZE_BY_ORIGIN] = {"origin",
                        "name kind " BYTES_KEYS " machine_code_bytes instantiations archs",
                        "instantiations=instances,kind,_name=origin"},
    [SIZE_BY_KERNEL] = {"name",
                        "name kind " BYTES_KEYS " machine_code_bytes copies registers archs",
                        "copies,registers=regs,kind,_name=name"},
    [SIZE_BY_SYMBOL] = {"name",
                        "name symbol kind arch place " BYTES_KEYS
                        " machine_code_bytes copies registers",
                        "copies,registers=regs,arch,_name=name"},
    [SIZE_BY_FILE] = {"file", "file source " BYTES_KEYS " device_bytes",
                      "device_bytes=device,file,source"},
};

static const char *const place_names[] = {
    [PLACE_LOADED] = "loaded", [PLACE_RELOCATABLE] = "relocatable", [PLACE_EMBEDDED] = "embedded"};

const char *rows_heading(enum size_grouping grouping)
{
    return layouts[grouping].heading;
}

const char *rows_role_name(enum symbol_role role)
{
    static const char *const roles[] = {
        [SYMBOL_KERNEL] = "kernel", [SYMBOL_FUNCTION] = "function", [SYMBOL_DATA] = "data"};
    return roles[role];
}

static int compare_archs(const void *first, const void *second)
{
    return strverscmp(*(const char *const *)first, *(const char *const *)second);
}

const char *rows_arch_list(const struct strings *archs)
{
    LIST_SORT(archs, compare_archs);
    return json_array(archs);
}

static bool is_by_symbol(enum size_grouping grouping)
{
    return grouping == SIZE_BY_TEMPLATE || grouping == SIZE_BY_ORIGIN ||
           grouping == SIZE_BY_KERNEL || grouping == SIZE_BY_SYMBOL;
}

static struct label label_of_share(enum share share)
{
    return (struct label){"", share + 1};
}

static const char *name_of_part(const struct size *size, const char *words)
{
    if (size->arch)
        return text_format("%s %s", size->arch, words);
    return text_equal(size->kind, SIZE_DEBUG) ? "host debug information" : words;
}

/* A row's item is the name of its kind. */
static struct rollup *group_sizes(const struct inventory *inventory, enum size_grouping grouping)
{
    struct rollup *rollup = rollup_new(grouping == SIZE_BY_ARCH ? GROUPED(BY_ARCH, BY_KIND)
                                                                : GROUPED(BY_KIND, BY_ARCH));
    struct size_list sizes = sizes_sorted(&inventory->sizes);
    FOR_EACH (size, &sizes) {
        const struct kind *kind = &kinds[names_find(&kind_names, size->kind)];
        struct cost cost = {
            .from.item = size->kind,
            .sums = {.shipped_bytes = size->shipped_bytes, .unpacked_bytes = size->unpacked_bytes}};
        cost.labels[BY_ARCH] =
            label_of(size->arch || grouping != SIZE_BY_ARCH ? size->arch : "host");
        if (grouping == SIZE_BY_ARCH)
            cost.labels[BY_KIND] = label_of_share(kind->share);
        else
            cost.labels[BY_KIND] =
                label_of(grouping == SIZE_BY_KIND ? kind->words : name_of_part(size, kind->words));
        rollup_add(rollup, &cost);
    }
    return rollup;
}

int64_t rows_share(const struct rollup *row, enum share share)
{
    return rollup_find(row, label_of_share(share))->sums.shipped_bytes;
}

bool rows_is_for_device(const struct rollup *row)
{
    return row->label.name && !text_equal(row->label.name, "host");
}

/* Several operands can have members of one name, and must not share a row. */
static bool has_equal_keys(const struct inventory *inventory)
{
    struct hash_map names = {0};
    FOR_EACH (member, &inventory->members) {
        size_t *name = hash_map_at(&names, hash_text(0, (*member)->key));
        if (*name && *name != hash_text(0, (*member)->name))
            return true;
        *name = hash_text(0, (*member)->name);
    }
    return false;
}

/* A row's item is its source. */
static struct rollup *group_members(const struct inventory *inventory)
{
    struct rollup *rollup = rollup_new(GROUPED(BY_FILE));
    bool keys_by_name = has_equal_keys(inventory);
    FOR_EACH (each, &inventory->members) {
        const struct member *member = *each;
        uint64_t key =
            hash_text(hash_text(0, keys_by_name ? member->name : member->key), member->source);
        rollup_add(rollup, &(struct cost){.labels[BY_FILE] = {member->name, key},
                                          .from.item = member->source,
                                          .sums = {.shipped_bytes = member->shipped_bytes,
                                                   .unpacked_bytes = member->unpacked_bytes,
                                                   .device_bytes = member->device_bytes}});
    }
    return rollup;
}

/* The name of a template is made only for its first symbol, since there can be a million. */
static struct label label_of_holding(const struct rollup *rollup, const struct holding *holding,
                                     enum size_grouping grouping)
{
    const char *name = holding->name->readable;
    uint64_t key = hash_number(0, holding->role);
    if (grouping == SIZE_BY_KERNEL)
        return (struct label){name, hash_text(key, name)};
    if (grouping == SIZE_BY_SYMBOL) {
        key = hash_text(hash_text(key, holding->name->mangled), holding->arch);
        return (struct label){name,
                              hash_number(hash_number(key, holding->registers), holding->place)};
    }
    if (grouping == SIZE_BY_ORIGIN && origin_is_library(name)) {
        const char *origin = origin_of(name).name;
        return (struct label){origin, hash_text(key, origin)};
    }
    struct label label = {
        .key = hash_bytes(key, name, strcspn(name, "<") + (strchr(name, '<') != NULL))};
    if (!rollup_find(rollup, label)->label.key)
        label.name = demangle_family(name);
    return label;
}

/* What no symbol holds has no label of a template, and within that row one of its own. */
static void add_remainders(struct rollup *rollup, const struct inventory *inventory)
{
    struct sums held = rollup->sums;
    FOR_EACH (size, &inventory->sizes.rows) {
        struct sums sums = {.shipped_bytes = size->shipped_bytes,
                            .unpacked_bytes = size->unpacked_bytes};
        rollup_add(rollup, &(struct cost){.labels[BY_ARCH] =
                                              label_of(size->arch ? OTHER_DEVICE_BYTES : "(host)"),
                                          .sums = sums});
    }
    if (!held.unpacked_bytes)
        return;
    struct sums *rest =
        &rollup_add(rollup, &(struct cost){.labels[BY_ARCH] = label_of(OTHER_DEVICE_BYTES)})->sums;
    rest->shipped_bytes -= held.shipped_bytes;
    rest->unpacked_bytes -= rest->unpacked_bytes == UNKNOWN ? 0 : held.unpacked_bytes;
}

/* A row's item is its first holding. */
static struct rollup *group_symbols(const struct inventory *inventory, enum size_grouping grouping)
{
    struct rollup *rollup = rollup_new(GROUPED(BY_TEMPLATE, BY_ARCH));
    FOR_EACH (each, &inventory->holdings) {
        const struct holding *holding = *each;
        bool is_machine_code = holding->role != SYMBOL_DATA && text_starts(holding->arch, "sm_");
        struct cost cost = {
            .labels = {[BY_TEMPLATE] = label_of_holding(rollup, holding, grouping),
                       [BY_ARCH] = label_of(holding->arch)},
            .from.item = holding,
            .sums = {.shipped_bytes = holding->shipped_bytes,
                     .unpacked_bytes = holding->unpacked_bytes,
                     .count = holding->copies,
                     .registers = holding->registers,
                     .code_bytes = is_machine_code ? holding->own_bytes * holding->copies : 0}};
        if (grouping == SIZE_BY_TEMPLATE || grouping == SIZE_BY_ORIGIN)
            cost.labels[BY_KERNEL] = label_of(holding->name->readable);
        rollup_add(rollup, &cost);
    }
    add_remainders(rollup, inventory);
    return rollup;
}

struct rollup *rows_group(const struct inventory *inventory, enum size_grouping grouping)
{
    if (grouping == SIZE_BY_FILE)
        return group_members(inventory);
    return is_by_symbol(grouping) ? group_symbols(inventory, grouping)
                                  : group_sizes(inventory, grouping);
}

static const struct holding *holding_of(const struct rollup *row, enum size_grouping grouping)
{
    return is_by_symbol(grouping) ? row->first.item : NULL;
}

const char *rows_kind(const struct rollup *row, enum size_grouping grouping)
{
    if (grouping == SIZE_BY_KIND || grouping == SIZE_BY_PART)
        return row->first.item;
    return holding_of(row, grouping) ? rows_role_name(holding_of(row, grouping)->role) : NULL;
}

/* Each grouping has some of these columns. */
static void add_row(struct table *table, const struct rollup *row, enum size_grouping grouping,
                    int64_t file_bytes)
{
    const struct holding *holding = holding_of(row, grouping);
    const struct sums *sums = &row->sums;
    struct strings archs = {0};
    FOR_EACH (arch, row)
        strings_add(&archs, (*arch)->label.name);
    table_add(table, NO_VALUES);
    struct values cells =
        VALUES(named("name", as_text(row->label.name)), named("file", as_text(row->label.name)),
               named("source", as_text(grouping == SIZE_BY_FILE ? row->first.item : NULL)),
               named("symbol", as_text(holding ? holding->name->mangled : NULL)),
               named("kind", as_text(rows_kind(row, grouping))),
               named("arch", as_text(holding ? holding->arch : NULL)),
               named("archs", as_text(rows_arch_list(&archs))),
               named("place", as_text(holding ? place_names[holding->place] : NULL)),
               named("shipped_bytes", as_count(sums->shipped_bytes)),
               named("share", as_real((double)sums->shipped_bytes / (double)MAX(file_bytes, 1))),
               named("unpacked_bytes", as_count(sums->unpacked_bytes)),
               named("device_bytes", as_count(sums->device_bytes)),
               named("code_bytes", as_count(rows_share(row, SHARE_CODE))),
               named("data_bytes", as_count(rows_share(row, SHARE_DATA))),
               named("debug_bytes", as_count(rows_share(row, SHARE_DEBUG))),
               named("rest_bytes", as_count(rows_share(row, SHARE_REST))),
               named("machine_code_bytes", as_count(holding ? sums->code_bytes : UNKNOWN)),
               named("instantiations", unless_zero(row->instances)),
               named("copies", unless_zero(holding ? sums->count : 0)),
               named("registers", unless_zero(holding ? sums->registers : 0)));
    for (size_t i = 0; i < cells.count; i++)
        if (strings_contain(&table->keys, cells.items[i].name))
            table_set(table, (struct values){&cells.items[i], 1});
}

/* The columns of an architecture's shares need the rows within the others too. */
static const struct rollup *sum_of_others(const struct largest_rows *rows,
                                          enum size_grouping grouping)
{
    struct rollup *sum = rollup_new(GROUPED(BY_KIND));
    for (size_t i = rows->count;
         grouping == SIZE_BY_ARCH && rows->items && i < rows->count + rows->others; i++)
        FOR_EACH (share, rows->items[i])
            rollup_add_row(sum, *share, (struct cost){.labels[BY_KIND] = (*share)->label});
    sum->sums = rows->rest->sums;
    sum->label.name = text_format("(%zu more)", rows->others);
    return sum;
}

void rows_shorten_names(struct table *table, enum size_grouping grouping)
{
    table_add_columns(table, "_name");
    FOR_EACH_ROW (row, table)
        *table_cell(table, row, "_name") = *table_cell(table, row, "name");
    /* The name of a template or an origin is short as it is. */
    if (grouping == SIZE_BY_KERNEL || grouping == SIZE_BY_SYMBOL)
        short_names_in(table, "_name");
}

void rows_add_table(struct document *document, const char *key, const struct inventory *inventory,
                    enum size_grouping grouping, int64_t limit)
{
    struct rollup *all = rows_group(inventory, grouping);
    struct largest_rows rows = rollup_largest(all, MEASURE_SHIPPED, limit), remainders = {0};
    struct table *table = table_new(layouts[grouping].keys);
    FOR_EACH (row, &rows)
        add_row(table, *row, grouping, inventory->file_bytes);
    if (rows.others)
        add_row(table, sum_of_others(&rows, grouping), grouping, inventory->file_bytes);
    if (all->unnamed)
        remainders = rollup_largest(all->unnamed, MEASURE_SHIPPED, UNKNOWN);
    FOR_EACH (row, &remainders)
        add_row(table, *row, grouping, inventory->file_bytes);
    if (is_by_symbol(grouping))
        rows_shorten_names(table, grouping);
    document_add_table(document, key, table,
                       text_format(BYTES_SHOWN "%s", layouts[grouping].shown));
}

void rows_add_sizes(struct document *document, const struct inventory *inventory)
{
    struct table *table = table_new("arch kind shipped_bytes unpacked_bytes");
    struct size_list sizes = sizes_sorted(&inventory->sizes);
    FOR_EACH (size, &sizes)
        table_add(table, VALUES(as_text(size->arch), as_text(size->kind),
                                as_count(size->shipped_bytes), as_count(size->unpacked_bytes)));
    document_add_table(document, "sizes", table, NULL);
}

void rows_add_entries(struct document *document, const struct inventory *inventory)
{
    static const char *const packings[] = {[PACKING_NONE] = "none",
                                           [PACKING_LZ4] = "lz4",
                                           [PACKING_ZSTD] = "zstd",
                                           [PACKING_OTHER] = "unknown"};
    struct table *table =
        table_new("arch place packing entries functions shipped_bytes unpacked_bytes");
    FOR_EACH (group, &inventory->groups)
        table_add(table, VALUES(as_text(group->arch), as_text(place_names[group->place]),
                                as_text(packings[group->packing]), as_count(group->entries),
                                as_count(group->functions), as_count(group->shipped_bytes),
                                as_count(group->unpacked_bytes)));
    document_add_table(document, "entries", table, NULL);
}

void rows_add_gpus(struct document *document, const struct gpu_list *gpus)
{
    static const char *const supports[] = {[RUNS_NOT] = "no",
                                           [RUNS_PARTLY_BY_JIT] = "partly",
                                           [RUNS_PARTLY] = "partly",
                                           [RUNS_BY_JIT] = "jit",
                                           [RUNS_DIRECTLY] = "yes"};
    struct table *table =
        table_new("gpu products runs machine_code_modules jit_modules missing_modules "
                  "oldest_cuda oldest_driver");
    FOR_EACH (gpu, gpus)
        table_add(table, VALUES(as_text(gpu->name), as_text(gpu->products),
                                as_text(supports[gpu->support]), as_count(gpu->direct_modules),
                                as_count(gpu->jit_modules), as_count(gpu->missing_modules),
                                as_text(gpus_release_name(gpu->oldest_release)),
                                as_text(gpus_driver_of(gpu->oldest_release))));
    document_add_table(document, "gpus", table, NULL);
}

void rows_add_notes(struct document *document, const struct inventory *inventory)
{
    struct table *table = table_new("note");
    FOR_EACH (note, &inventory->notes) {
        document_say(document, "%s", *note);
        table_add(table, VALUES(as_text(*note)));
    }
    document_add_table(document, "notes", table, NULL);
}
