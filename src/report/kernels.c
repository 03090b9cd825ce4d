#include "report/kernels.h"

#include "base/quantity.h"
#include "cuda/demangle.h"
#include "cuda/gpu.h"
#include "cuda/short_names.h"
#include "model/kernels.h"
#include "report/templates.h"

#include <sys/param.h>

#define COLUMNS                                                                      \
    "registers=regs,spill_store_bytes=spills,stack_bytes=stack,shared_bytes=shared," \
    "code_bytes=code,occupancy=occ,arch,"

static const char *const sorts[] = {
    [SORT_SPILLS] = "spills", [SORT_REGISTERS] = "registers", [SORT_STACK] = "stack",
    [SORT_SHARED] = "shared", [SORT_CODE] = "code",           [SORT_OCCUPANCY] = "occupancy"};
const struct names kernel_sort_names = NAMES_OF(sorts, UNKNOWN);

/* One kernel, or the worst of a template's instantiations with all their code. */
struct kernel_row {
    const struct built_kernel *first;
    const char *name;
    struct kernel worst;
    double occupancy, amount;
    int64_t instances, files;
};

struct kernel_rows {
    LIST_OF(struct kernel_row);
};

static const char *file_of(const struct built_kernel *built)
{
    return built->source ? built->source : built->output;
}

static bool is_first(struct hash_map *seen, uint64_t kind, const char *text)
{
    return !(*hash_map_at(seen, hash_text(kind, text)))++;
}

static struct kernel_row entry_of(const struct built_kernel *built, const char *name)
{
    return (struct kernel_row){built, name, *built->kernel, kernels_occupancy(built->kernel), 0,
                               0,     0};
}

static void add_instance(struct kernel_row *family, const struct kernel *kernel)
{
    struct kernel *worst = &family->worst;
    double occupancy = kernels_occupancy(kernel);
    worst->registers = MAX(worst->registers, kernel->registers);
    worst->stack_bytes = MAX(worst->stack_bytes, kernel->stack_bytes);
    worst->spill_store_bytes = MAX(worst->spill_store_bytes, kernel->spill_store_bytes);
    worst->shared_bytes = MAX(worst->shared_bytes, kernel->shared_bytes);
    worst->code_bytes += kernel->code_bytes;
    if (family->occupancy < 0 || (occupancy >= 0 && occupancy < family->occupancy))
        family->occupancy = occupancy;
}

static struct kernel_rows by_family(const struct built_kernels *kernels)
{
    struct kernel_rows families = {0};
    struct hash_map places = {0}, symbols = {0}, files = {0};
    FOR_EACH (built, kernels) {
        const char *name = demangle_family(built->name);
        uint64_t key = hash_text(hash_text(0, name), built->kernel->arch);
        size_t *place = hash_map_at(&places, key);
        struct kernel_row *family = LIST_AT(&families, place);
        if (family->instances)
            add_instance(family, built->kernel);
        else
            *family = entry_of(built, name);
        family->instances += is_first(&symbols, key, built->kernel->name);
        family->files += is_first(&files, key, file_of(built));
    }
    return families;
}

static double amount_of(const struct kernel_row *entry, enum kernel_sort sort)
{
    const struct kernel *kernel = &entry->worst;
    switch (sort) {
    case SORT_SPILLS:
        return (double)MAX(kernel->spill_store_bytes, 0);
    case SORT_REGISTERS:
        return (double)kernel->registers;
    case SORT_STACK:
        return (double)kernel->stack_bytes;
    case SORT_SHARED:
        return (double)kernel->shared_bytes;
    case SORT_CODE:
        return (double)kernel->code_bytes;
    default:
        return entry->occupancy < 0 ? UNKNOWN : 1 - entry->occupancy;
    }
}

static int worst_first(const void *left, const void *right)
{
    const struct kernel_row *a = left, *b = right;
    int order = ORDER_OF(b->amount, a->amount);
    order = order ? order : ORDER_OF(b->worst.registers, a->worst.registers);
    order = order ? order : ORDER_OF(b->worst.code_bytes, a->worst.code_bytes);
    order = order ? order : text_order(a->name, b->name);
    return order ? order : text_order(a->worst.arch, b->worst.arch);
}

static void rank(struct kernel_rows *entries, enum kernel_sort sort, int64_t limit)
{
    FOR_EACH (entry, entries)
        entry->amount = amount_of(entry, sort);
    LIST_SORT(entries, worst_first);
    entries->count = MIN(entries->count, (size_t)limit);
}

static void add_row(struct table *table, const struct kernel_row *entry)
{
    const struct kernel *kernel = &entry->worst;
    table_add(table, VALUES(as_text(entry->instances > 1 ? entry->name : entry->first->name),
                            as_text(entry->name)));
    table_set(table,
              VALUES(named("arch", as_text(kernel->arch)),
                     named("registers", as_count(kernel->registers)),
                     named("stack_bytes", as_count(kernel->stack_bytes)),
                     named("spill_store_bytes", as_count(kernel->spill_store_bytes)),
                     named("shared_bytes", as_count(kernel->shared_bytes)),
                     named("code_bytes", as_count(kernel->code_bytes)),
                     named("occupancy", as_real(entry->occupancy)),
                     named("_file", as_text(entry->files > 1 ? quantity_of(entry->files, "file")
                                                             : file_of(entry->first)))));
}

static struct table *list_kernels(const struct built_kernels *kernels, enum kernel_sort sort,
                                  int64_t limit)
{
    struct table *table = table_new("_kernel name symbol arch registers stack_bytes "
                                    "spill_store_bytes spill_load_bytes shared_bytes "
                                    "constant_bytes code_bytes occupancy max_threads "
                                    "register_limit code_hash _file source output");
    struct kernel_rows entries = {0};
    FOR_EACH (built, kernels)
        *LIST_ADD(&entries) = entry_of(built, built->name);
    rank(&entries, sort, limit);
    FOR_EACH (entry, &entries) {
        const struct kernel *kernel = &entry->worst;
        add_row(table, entry);
        table_set(table,
                  VALUES(named("symbol", as_text(kernel->name)),
                         named("spill_load_bytes", as_count(kernel->spill_load_bytes)),
                         named("constant_bytes", as_count(kernel->constant_bytes)),
                         named("max_threads", as_count(kernel->max_threads)),
                         named("register_limit", as_count(kernel->register_limit)),
                         named("code_hash", as_text(text_format(
                                                "%016llx", (unsigned long long)kernel->code_hash))),
                         named("source", as_text(entry->first->source)),
                         named("output", as_text(entry->first->output))));
    }
    return table;
}

static struct table *list_families(const struct built_kernels *kernels, enum kernel_sort sort,
                                   int64_t limit)
{
    struct table *table = table_new("_kernel name instances arch registers stack_bytes "
                                    "spill_store_bytes shared_bytes code_bytes occupancy _file");
    struct kernel_rows families = by_family(kernels);
    rank(&families, sort, limit);
    FOR_EACH (family, &families) {
        add_row(table, family);
        table_set(table, VALUES(named("instances", as_count(family->instances)),
                                named("file", *table_cell(table, table->rows.count - 1, "_file"))));
    }
    return table;
}

struct totals {
    int64_t kernels, architectures, code_bytes, registers, spilling, spills_unknown;
};

static struct totals add_up(const struct built_kernels *kernels)
{
    enum { ANY, ARCH, SPILLING, UNMARKED };
    struct totals totals = {.registers = UNKNOWN};
    struct hash_map seen = {0};
    FOR_EACH (built, kernels) {
        const struct kernel *kernel = built->kernel;
        totals.kernels += is_first(&seen, ANY, kernel->name);
        totals.architectures += is_first(&seen, ARCH, kernel->arch);
        totals.code_bytes += MAX(kernel->code_bytes, 0);
        totals.registers = MAX(totals.registers, kernel->registers);
        totals.spilling += kernel->spill_store_bytes > 0 && is_first(&seen, SPILLING, kernel->name);
        totals.spills_unknown +=
            kernel->spill_store_bytes < 0 && is_first(&seen, UNMARKED, kernel->name);
    }
    return totals;
}

static void explain_columns(struct document *document, struct totals totals, bool each)
{
    if (totals.kernels)
        document_say(document,
                     "%s'occ' is theoretical occupancy at the kernel's launch bounds, or else %d "
                     "threads a block, with no dynamic shared memory.",
                     each ? ""
                          : "A row gives the worst of a template's n instantiations, and all their "
                            "code; --each lists them. ",
                     OCCUPANCY_ASSUMED_THREADS);
    if (totals.spills_unknown)
        document_say(document,
                     "Spills are unknown for %s with a stack: cubins mark them from CUDA 12.9 on.",
                     quantity_of(totals.spills_unknown, "kernel"));
}

/* Under -rdc most machine code can be in these. */
static void list_functions(struct document *document, const struct scope *scope, int64_t limit)
{
    struct rollup *functions = rollup_new(GROUPED(BY_TEMPLATE));
    FOR_EACH (target, &scope->targets) {
        const struct measurement *unit = kernels_record_of(target);
        if (!unit || (unit->settings->effective.relocatable <= 0 &&
                      unit->settings->effective.device_debug <= 0))
            continue;
        const struct rollup *own = costs_of(unit, GROUPED(BY_KERNEL));
        FOR_EACH (row, own)
            if (!(*row)->first.is_kernel && (*row)->sums.code_bytes)
                rollup_add_row(functions, *row,
                               (struct cost){.labels = {[BY_KERNEL] = (*row)->label,
                                                        [BY_TEMPLATE] = label_of(
                                                            demangle_family((*row)->label.name))}});
    }
    struct largest_rows rows = rollup_largest(functions, MEASURE_CODE, limit);
    if (functions->count)
        document_say(document, "Device functions hold another %s:",
                     quantity_bytes((double)functions->sums.code_bytes));
    document_add_table(document, "functions", templates_table(&rows, 0),
                       "code_bytes=code,instances=n,_template=function,where=file");
}

void kernels_report(struct document *document, const struct scope *scope, enum kernel_sort sort,
                    int64_t limit, bool each)
{
    struct built_kernels kernels = kernels_of_scope(scope);
    struct totals totals = add_up(&kernels);
    if (totals.kernels)
        document_lead(document,
                      "%s for %s, %s of machine code, up to %lld registers; %lld known to spill",
                      quantity_of(totals.kernels, "kernel"),
                      quantity_of(totals.architectures, "architecture"),
                      quantity_bytes((double)totals.code_bytes), (long long)totals.registers,
                      (long long)totals.spilling);
    else if (scope->targets.count)
        document_lead(document, "No kernel was compiled to machine code. If there are PTX or -dlto "
                                "objects, they hold none until they are loaded or linked.");
    document_add_object(document, "summary",
                        table_of(VALUES(named("kernels", as_count(totals.kernels)),
                                        named("architectures", as_count(totals.architectures)),
                                        named("code_bytes", as_count(totals.code_bytes)),
                                        named("registers", as_count(totals.registers)),
                                        named("spilling", as_count(totals.spilling)),
                                        named("spills_unknown", as_count(totals.spills_unknown)),
                                        named("covers", as_text(scope->description)))));
    struct table *all = list_kernels(&kernels, sort, limit),
                 *families = list_families(&kernels, sort, limit);
    short_names_in(each ? all : families, "_kernel");
    document_add_table(document, "kernels", all, each ? COLUMNS "_kernel,_file" : NULL);
    document_add_table(document, "templates", families,
                       each ? NULL : COLUMNS "instances=n,_kernel,_file");
    document_say_cut(document, each ? kernels.count : by_family(&kernels).count, limit);
    explain_columns(document, totals, each);
    list_functions(document, scope, limit);
}
