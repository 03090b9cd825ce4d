#include "compare/growth.h"

#include "base/quantity.h"
#include "cuda/demangle.h"
#include "model/costs.h"
#include "model/details.h"
#include "model/members.h"

#include <sys/param.h>

/* A part is named only if it makes this share of the growth. */
static const double telling_share = 0.25, telling_code_share = 0.1;

/* Beside machine code, a function with PTX alone lies within its callers' bytes. */
static int64_t bytes_of(const struct rollup *template)
{
    bool is_ptx_only =
        !template->sums.code_bytes && template->first.unit && !template->first.unit->kernel_set;
    return is_ptx_only ? template->sums.ptx_bytes : template->sums.code_bytes;
}

static int most_grown_first(const void *left, const void *right)
{
    const struct family_change *a = left, *b = right;
    int order = ORDER_OF(b->after_bytes - b->before_bytes, a->after_bytes - a->before_bytes);
    return order ? order : text_order(a->name, b->name);
}

/* Format 1 has no device functions, so against it all of them would look new. */
static bool can_differ(const struct measurement *a, const struct measurement *b)
{
    return !a || !b ||
           ((a->kernel_set != b->kernel_set || a->function_set != b->function_set) &&
            (a->format == b->format || a->settings->effective.relocatable <= 0) &&
            a->settings->effective.archs.count == b->settings->effective.archs.count);
}

struct family_changes growth_of_families(const struct pair_list *pairs, enum dimension dimension)
{
    struct rollup *before = rollup_new(GROUPED(dimension)), *after = rollup_new(GROUPED(dimension));
    FOR_EACH (pair, pairs) {
        const struct measurement *a = target_product(&pair->old), *b = target_product(&pair->new);
        if (((!a || !b) && pair->kind != PAIR_NEW && pair->kind != PAIR_REMOVED) ||
            !can_differ(a, b))
            continue;
        costs_add(before, a);
        costs_add(after, b);
    }
    struct row_changes all = rollup_subtract(before, after, MEASURE_CODE);
    struct family_changes changed = {0};
    FOR_EACH (row, &all)
        if (bytes_of(row->before) != bytes_of(row->after))
            *LIST_ADD(&changed) = (struct family_change){
                row->label.name,
                origin_shown((struct origin){
                    row->label.name, MAX(row->before->first.origin, row->after->first.origin)}),
                row->before->instances,
                row->after->instances,
                bytes_of(row->before),
                bytes_of(row->after)};
    LIST_SORT(&changed, most_grown_first);
    return changed;
}

const char *growth_describe(const struct family_change *change)
{
    const char *name = change->shown,
               *amount = quantity_bytes((double)(change->after_bytes - change->before_bytes));
    if (!change->before_instances)
        return text_format("%s is new, with %s of code", name, amount);
    return text_format(
        "%s grew by %s of code%s", name, amount,
        change->after_instances > change->before_instances
            ? text_format(" and %s", quantity_of(change->after_instances - change->before_instances,
                                                 "instantiation"))
            : "");
}

/* By architecture, and for the host by kind. */
static const struct rollup *parts_of(const struct measurement *output)
{
    struct rollup *parts = rollup_new(GROUPED(BY_KIND));
    struct size_list sizes = details_sizes(output);
    FOR_EACH (size, &sizes) {
        const char *kind = text_equal(size->kind, SIZE_DEBUG) ? "host debug information"
                                                              : text_replace(size->kind, "_", " ");
        rollup_add_to(parts, size->arch ? size->arch : kind,
                      (struct sums){.shipped_bytes = size->shipped_bytes});
    }
    return parts;
}

/* The parts that grew most, as shipped. */
static const char *grown_part(const struct measurement *a, const struct measurement *b)
{
    if (!a->size_set || !b->size_set)
        return NULL;
    struct row_changes parts = rollup_subtract(parts_of(a), parts_of(b), MEASURE_SHIPPED);
    struct strings named_parts = {0};
    FOR_EACH (part, &parts)
        if (part->change >= telling_share * (double)(b->output_bytes - a->output_bytes))
            strings_add(&named_parts,
                        text_format(part->before->sums.shipped_bytes ? "%s grew by %s"
                                                                     : "%s is new, with %s",
                                    part->label.name, quantity_bytes(part->change)));
    return named_parts.count ? strings_join(&named_parts, ", ") : NULL;
}

static struct pair_list members_of(const struct pair *pair, const struct pair_list *all,
                                   const struct scope *after)
{
    struct pair_list members = {0};
    struct hash_map targets = {0};
    /* A state changes from build to build, so what is derived from it must not stay with it. */
    struct scope copy = *after;
    const struct binary_list *binaries = members_of_binaries(&copy, LOOSE_BY_BUILD);
    FOR_EACH (binary, binaries)
        FOR_EACH (member, &binary->members)
            if (binary->link && binary->link->target_id == pair->new.made->target_id)
                *hash_map_at(&targets, (*member)->target_id) = 1;
    FOR_EACH (other, all)
        if (other->new.made && hash_map_get(&targets, other->new.made->target_id))
            *LIST_ADD(&members) = *other;
    return members;
}

/* With its PTX, data and tables, a kernel ships in up to several times the bytes of its code. */
static const char *grown_family(const struct pair *pair, const struct pair_list *all,
                                const struct scope *after)
{
    const struct measurement *a = pair->old.made, *b = pair->new.made;
    struct pair_list members =
        b->source ? (struct pair_list){(struct pair *)pair, 1, 0} : members_of(pair, all, after);
    struct family_changes changes = growth_of_families(&members, BY_ORIGIN);
    return changes.count &&
                   (double)(changes.items[0].after_bytes - changes.items[0].before_bytes) >=
                       telling_code_share * (double)(b->output_bytes - a->output_bytes)
               ? growth_describe(changes.items)
               : NULL;
}

const char *growth_of_output(const struct pair *pair, const struct pair_list *all,
                             const struct scope *after)
{
    const char *part = grown_part(pair->old.made, pair->new.made),
               *family = grown_family(pair, all, after);
    if (part && family)
        return text_format("%s; %s", part, family);
    return part ? part : family;
}
