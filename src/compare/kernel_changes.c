#include "compare/kernel_changes.h"

#include "base/arena.h"
#include "base/quantity.h"
#include "compare/causes.h"
#include "cuda/demangle.h"
#include "model/details.h"

#include <stdlib.h>
#include <sys/param.h>

enum { NAMED_KERNELS = 4 };

struct matching {
    struct built_kernels before, after; /* One that is matched loses its `kernel`. */
    struct hash_map pairs;              /* from each side's source and output */
    struct kernel_changes changes;
};

static uint64_t file_key(const char *source, const char *output, int side)
{
    return hash_text(hash_text((uint64_t)side, source), output);
}

/* A linked kernel has its compile's source and its link's output. */
static const struct pair *pair_with(const struct matching *matching,
                                    const struct built_kernel *built, int side)
{
    const struct pair *pair =
        hash_map_find(&matching->pairs, file_key(built->source, built->output, side));
    pair = pair ? pair : hash_map_find(&matching->pairs, file_key(built->source, NULL, side));
    return pair ? pair : hash_map_find(&matching->pairs, file_key(NULL, built->output, side));
}

/* Spills lie on the stack, so where they are not marked a stack that grew stands for them. */
static int64_t new_spill_bytes(const struct kernel *a, const struct kernel *b)
{
    bool is_marked = a->spill_store_bytes >= 0 && b->spill_store_bytes >= 0;
    return MAX(is_marked ? b->spill_store_bytes - a->spill_store_bytes
                         : b->stack_bytes - a->stack_bytes,
               0);
}

static void add_match(struct matching *matching, struct built_kernel *before,
                      struct built_kernel *after)
{
    const struct pair *pair = pair_with(matching, after, 1);
    struct kernel_changes *changes = &matching->changes;
    const struct kernel_change *last = changes->count ? &changes->items[changes->count - 1] : NULL;
    if (before->kernel->code_hash == after->kernel->code_hash) {
        changes->identical++;
    } else {
        const char *cause = NULL;
        if (last && last->after.unit == after->unit)
            cause = last->cause;
        else if (pair && pair->old.made)
            cause = causes_summary(pair);
        *LIST_ADD(changes) = (struct kernel_change){*before, *after, cause,
                                                    new_spill_bytes(before->kernel, after->kernel)};
    }
    before->kernel = after->kernel = NULL;
}

/* From the surest to the least sure. Static kernels of one name that move to other files are told
 * apart by their code. A new toolkit brings a new default architecture, and its kernels are still
 * worth comparing. */
enum match_rule {
    BY_SYMBOL_IN_FILE,
    BY_NAME_IN_FILE,
    BY_NAME_AND_CODE,
    BY_NAME,
    BY_NAME_FOR_ANY_ARCH
};

static uint64_t key_for(const struct matching *matching, const struct built_kernel *built, int side,
                        enum match_rule rule)
{
    uint64_t place = 0;
    if (rule == BY_NAME_AND_CODE)
        place = (uint64_t)built->kernel->code_hash;
    else if (rule != BY_NAME)
        place = (uintptr_t)pair_with(matching, built, side);
    uint64_t key = hash_text(place, rule == BY_SYMBOL_IN_FILE ? built->kernel->name : built->name);
    return rule == BY_NAME_FOR_ANY_ARCH ? key : hash_text(key, built->kernel->arch);
}

static void match_by(struct matching *matching, enum match_rule rule)
{
    struct hash_map earlier = {0}, counts[2] = {{0}};
    FOR_EACH (built, &matching->before)
        if (built->kernel) {
            uint64_t key = key_for(matching, built, 0, rule);
            hash_map_put(&earlier, hash_number(key, (int64_t)(*hash_map_at(&counts[0], key))++),
                         built);
        }
    FOR_EACH (built, &matching->after) {
        uint64_t key = built->kernel && earlier.count ? key_for(matching, built, 1, rule) : 0;
        struct built_kernel *match =
            key ? hash_map_find(&earlier,
                                hash_number(key, (int64_t)(*hash_map_at(&counts[1], key))++))
                : NULL;
        if (match && (rule != BY_NAME_FOR_ANY_ARCH || hash_map_get(&counts[0], key) == 1))
            add_match(matching, match, built);
    }
}

static void add_side(struct matching *matching, struct scope *scope, const struct pair *pair,
                     int side)
{
    const struct target *target = side ? &pair->new : &pair->old;
    if (!target->latest)
        return;
    *LIST_ADD(&scope->targets) = *target;
    if (target->latest->source)
        hash_map_put(&matching->pairs, file_key(target->latest->source, NULL, side), pair);
    hash_map_put(&matching->pairs, file_key(target->latest->source, target->latest->output, side),
                 pair);
}

static bool knows_kernels(const struct target *target)
{
    const struct measurement *product =
        target->latest && target->latest->outcome != UNIT_FAILED ? target_product(target) : NULL;
    return product &&
           (product->outcome == UNIT_MEASURED || product->kernel_set || product->size_set);
}

/* Any other device function is part of its callers' code. */
static void add_changed_functions(struct strings *names, const struct measurement *a,
                                  const struct measurement *b)
{
    if (!a || !b || a->function_set == b->function_set || a->format != b->format || !b->source)
        return;
    struct function_list before = details_functions(a), after = details_functions(b);
    struct hash_map known = {0};
    FOR_EACH (function, &before)
        *hash_map_at(&known, hash_text(function->digest, details_symbol_name(a, function->name))) =
            1;
    FOR_EACH (function, &after) {
        const char *name = details_symbol_name(b, function->name);
        if (!function->is_kernel && !function->is_in_callers &&
            text_starts(function->arch, "sm_") &&
            !(*hash_map_at(&known, hash_text(function->digest, name)))++ &&
            !(*hash_map_at(&known, hash_text(0, name)))++)
            strings_add(names, demangle_brief(demangle_function(name)));
    }
}

/* Most files have the very same kernels on both sides, and those need not be read. */
static void gather(struct matching *matching, const struct pair_list *pairs)
{
    struct scope before = {0}, after = {0};
    FOR_EACH (pair, pairs) {
        if (pair->kind == PAIR_ONLY_BEFORE || pair->kind == PAIR_ONLY_AFTER ||
            (pair->old.latest && !knows_kernels(&pair->old)) ||
            (pair->new.latest && !knows_kernels(&pair->new)))
            continue;
        const struct measurement *a = target_product(&pair->old), *b = target_product(&pair->new);
        add_changed_functions(&matching->changes.functions, a, b);
        if (a && b && a->kernel_set == b->kernel_set && b->source &&
            b->settings->effective.relocatable <= 0) {
            matching->changes.identical += b->kernel_set ? (size_t)details_kernel_count(b) : 0;
            continue;
        }
        add_side(matching, &before, pair, 0);
        add_side(matching, &after, pair, 1);
    }
    matching->before = kernels_of_scope(&before);
    matching->after = kernels_of_scope(&after);
}

static int worst_first(const void *left, const void *right)
{
    const struct kernel_change *a = left, *b = right;
    int order = ORDER_OF(b->new_spill_bytes, a->new_spill_bytes);
    order = order ? order
                  : ORDER_OF(llabs(b->after.kernel->registers - b->before.kernel->registers),
                             llabs(a->after.kernel->registers - a->before.kernel->registers));
    order = order ? order : text_order(a->after.name, b->after.name);
    return order ? order : text_order(a->after.kernel->arch, b->after.kernel->arch);
}

struct kernel_changes kernel_changes_find(const struct pair_list *pairs)
{
    struct matching matching = {0};
    gather(&matching, pairs);
    for (enum match_rule rule = 0; rule <= BY_NAME_FOR_ANY_ARCH; rule++)
        match_by(&matching, rule);
    FOR_EACH (built, &matching.before)
        matching.changes.gone += built->kernel != NULL;
    FOR_EACH (built, &matching.after)
        if (built->kernel)
            *LIST_ADD(&matching.changes.new) = *built;
    LIST_SORT(&matching.changes, worst_first);
    return matching.changes;
}

static const char *changed_for(const struct kernel_changes *changes, const char *arch)
{
    struct strings names = {0};
    struct hash_map seen = {0};
    FOR_EACH (change, changes) {
        const char *name = text_equal(change->after.kernel->arch, arch)
                               ? demangle_brief(demangle_family(change->after.name))
                               : NULL;
        if (name && !(*hash_map_at(&seen, hash_text(0, name)))++)
            strings_add(&names, name);
    }
    return text_format("%s: %s", arch, strings_sample(&names, NAMED_KERNELS));
}

static const char *describe_kernels(const struct kernel_changes *changes)
{
    const char *counts =
        text_format("%zu with identical code, %zu changed, %zu new, %zu gone", changes->identical,
                    changes->count, changes->new.count, changes->gone);
    if (!changes->count && !changes->new.count && !changes->gone)
        return changes->identical
                   ? text_format("%s: %s identical, counted for each architecture.",
                                 changes->functions.count ? "No kernel's own code changed"
                                                          : "No machine code changed",
                                 text_format("%s %s",
                                             quantity_of((long long)changes->identical, "kernel"),
                                             changes->identical == 1 ? "is" : "are"))
                   : NULL;
    struct strings archs = {0}, parts = {0};
    FOR_EACH (change, changes)
        if (change->after.kernel->arch)
            strings_add_once(&archs, change->after.kernel->arch);
    strings_sort(&archs);
    FOR_EACH (arch, &archs)
        strings_add(&parts, changed_for(changes, *arch));
    return text_format(
        "Kernels, counted for each architecture: %s.%s", counts,
        parts.count ? text_format(" Machine code changed for %s.", strings_join(&parts, "; for "))
                    : "");
}

const char *kernel_changes_describe(const struct kernel_changes *changes)
{
    const char *kernels = describe_kernels(changes);
    if (!changes->functions.count)
        return kernels;
    return text_format("%s%sThe machine code of %s changed: %s.", text_or(kernels, ""),
                       kernels ? " " : "",
                       quantity_of((long long)changes->functions.count, "device function"),
                       strings_sample(&changes->functions, NAMED_KERNELS));
}
