#include "size/records.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "binary/object.h"
#include "model/details.h"
#include "model/members.h"

#include <string.h>
#include <sys/param.h>

/* `arch` is NULL for all device code. */
static struct size total_of(const struct size_list *sizes, const char *arch)
{
    struct size total = {0};
    FOR_EACH (size, sizes) {
        if (!size->arch || (arch && !text_equal(size->arch, arch)))
            continue;
        total.shipped_bytes += size->shipped_bytes;
        total.unpacked_bytes = sum_or_unknown(total.unpacked_bytes, size->unpacked_bytes);
    }
    return total;
}

/* The kernels and functions in a compile's output. The record also has PTX that was not kept, and
 * the copies inside callers, which the callers' own bytes count. */
static struct function_list functions_of(const struct measurement *unit,
                                         const struct size_list *sizes)
{
    struct function_list recorded = details_functions(unit), kept = {0};
    FOR_EACH (kernel, details_kernels(unit))
        *LIST_ADD(&recorded) = (struct function){.name = kernel->name,
                                                 .arch = kernel->arch,
                                                 .is_kernel = true,
                                                 .bytes = kernel->code_bytes,
                                                 .digest = kernel->code_hash};
    FOR_EACH (function, &recorded)
        if (function->arch && !function->is_in_callers &&
            total_of(sizes, function->arch).shipped_bytes)
            *LIST_ADD(&kept) = *function;
    return kept;
}

static struct bytes name_of(const struct function *function)
{
    return (struct bytes){function->name, strlen(function->name)};
}

static void add_holdings(struct inventory *inventory, const struct member *member,
                         const struct measurement *compile, const struct size_list *sizes)
{
    struct function_list functions = functions_of(compile, sizes);
    FOR_EACH (function, &functions) {
        struct size total = total_of(sizes, function->arch);
        double packing = (double)total.shipped_bytes / (double)MAX(total.unpacked_bytes, 1);
        if (total.unpacked_bytes >= function->bytes)
            inventory_add_holding(
                inventory, name_of(function),
                (struct holding){.arch = function->arch,
                                 .member = member,
                                 .digest = function->digest,
                                 .copies = 1,
                                 .registers = UNKNOWN,
                                 .own_bytes = function->bytes,
                                 .shipped_bytes = (int64_t)(packing * (double)function->bytes),
                                 .unpacked_bytes = function->bytes,
                                 .role = function->is_kernel ? SYMBOL_KERNEL : SYMBOL_FUNCTION});
    }
}

/* A link takes only the members of an archive that it needs, and its record does not say which. So
 * it is divided among its sources only if all of their device code fits in it. */
static void add_recorded(struct inventory *inventory, const struct measurement *output,
                         const struct measurement_list *compiles)
{
    const char *name = path_shown(output->output);
    struct member *whole = inventory_add_member(inventory, name, name);
    struct size_list sizes = details_sizes(output),
                     *parts = arena_alloc(compiles->count * sizeof *parts);
    FOR_EACH (size, &sizes)
        inventory_add_size(inventory, whole, *size);
    whole->source = output->source;
    inventory->has_recorded_part = true;
    int64_t needed = 0;
    for (size_t i = 0; i < compiles->count; i++) {
        /* The output of a source that was compiled straight into the binary is the binary. */
        if (output->source || !text_equal(compiles->items[i]->output, output->output))
            parts[i] = details_sizes(compiles->items[i]);
        needed += total_of(&parts[i], NULL).shipped_bytes;
    }
    for (size_t i = 0; i < compiles->count && needed <= whole->device_bytes; i++) {
        struct size device = total_of(&parts[i], NULL);
        needed -= device.shipped_bytes;
        if (device.shipped_bytes)
            add_holdings(inventory,
                         output->source ? whole
                                        : inventory_split_member(
                                              inventory, whole, compiles->items[i]->source, device),
                         compiles->items[i], &parts[i]);
    }
}

/* A record of format 1 has no digest of the whole output, and no sizes to fall back on. */
static bool is_on_disk(const struct measurement *output)
{
    return output->output_bytes > 0 && file_size(output->output) == output->output_bytes &&
           (!output->size_set || object_read(output->output).digest == output->output_digest);
}

struct collection {
    struct inventory *inventory;
    struct strings on_disk, recorded, unknown;
    struct hash_map linked; /* the ids of targets */
};

static void collect(struct collection *collection, const struct measurement *output,
                    const struct measurement_list *compiles)
{
    const char *name = path_shown(output->output);
    if (is_on_disk(output)) {
        strings_add(&collection->on_disk, name);
    } else if (output->size_set) {
        strings_add(&collection->recorded, name);
        add_recorded(collection->inventory, output, compiles);
    } else {
        strings_add(&collection->unknown, name);
    }
}

static void collect_links(struct collection *collection, struct scope *scope)
{
    FOR_EACH (binary, members_of_binaries(scope, LOOSE_BY_FOLDER)) {
        if (!binary->link || binary->link->exit_status || !binary->link->output)
            continue;
        collect(collection, binary->link, &binary->members);
        FOR_EACH (compile, &binary->members)
            *hash_map_at(&collection->linked, (*compile)->target_id) = 1;
    }
}

static void collect_unlinked(struct collection *collection, const struct scope *scope)
{
    FOR_EACH (target, &scope->targets) {
        const struct measurement *made = target->made;
        if (made && made->source && made->output && made->settings->kind != KIND_COMPILE_LINK &&
            !hash_map_get(&collection->linked, made->target_id))
            collect(collection, made, &(struct measurement_list){&made, 1, 1});
    }
}

const char *records_take_inventory(struct inventory *inventory, struct scope *scope,
                                   scan_progress *progress)
{
    enum { NAMED = 2 };
    struct collection collection = {.inventory = inventory};
    collect_links(&collection, scope);
    collect_unlinked(&collection, scope);
    if (collection.recorded.count) {
        inventory->compression.effort = EFFORT_NONE;
        strings_add(
            &inventory->notes,
            text_format("Changed or gone since the build: %s. The records stand in, and tell "
                        "nothing of variables, GPUs or compression.",
                        strings_sample(&collection.recorded, NAMED)));
    }
    if (collection.unknown.count)
        strings_add(&inventory->notes,
                    text_format("Left out, as neither on disk nor recorded with sizes: %s.",
                                strings_sample(&collection.unknown, NAMED)));
    const char *error = scan_files(inventory, &collection.on_disk, progress);
    strings_add_all(&collection.on_disk, collection.recorded.items);
    inventory->title = collection.on_disk.count ? strings_sample(&collection.on_disk, NAMED) : NULL;
    return error;
}

/* The compiles whose outputs have the same functions, which are handed out in turn. */
struct alike_compiles {
    LIST_OF(const char *);
    size_t used;
};

static void add_candidate(struct hash_map *by_signature, const struct measurement *compile)
{
    struct size_list sizes = details_sizes(compile);
    struct function_list functions = functions_of(compile, &sizes);
    uint64_t signature = 0;
    FOR_EACH (function, &functions)
        signature += inventory_signature(name_of(function), function->arch,
                                         function->is_kernel ? function->bytes : 0);
    if (!signature)
        return;
    struct alike_compiles *candidates = hash_map_find(by_signature, signature);
    if (!candidates)
        candidates = hash_map_put(by_signature, signature, ARENA_NEW(struct alike_compiles));
    *LIST_ADD(candidates) = compile->source;
}

void records_name_sources(struct inventory *inventory, const struct scope *scope)
{
    struct hash_map by_digest = {0}, by_signature = {0};
    FOR_EACH (target, &scope->targets) {
        const struct measurement *compile = target_product(target);
        if (!compile || !compile->source)
            continue;
        if (target->made && target->made->output_digest &&
            compile->settings->kind != KIND_COMPILE_LINK)
            hash_map_put(&by_digest, target->made->output_digest, compile->source);
        add_candidate(&by_signature, compile);
    }
    FOR_EACH (member, &inventory->members)
        if ((*member)->digest)
            (*member)->source = hash_map_find(&by_digest, (*member)->digest);
    FOR_EACH (each, &inventory->modules) {
        const struct module *module = *each;
        struct alike_compiles *sources =
            module->signature ? hash_map_find(&by_signature, module->signature) : NULL;
        if (sources && !module->member->source)
            inventory_split_member(inventory, module->member,
                                   sources->items[sources->used++ % sources->count], module->size);
    }
}
