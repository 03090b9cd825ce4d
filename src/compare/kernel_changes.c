/* The kernels whose machine code differs between two builds. */
#include "compare/comparison.h"
#include "cuda/demangle.h"

#include <string.h>

static const char *const compared[] = {"registers", "spill_store_bytes", "stack_bytes",
                                       "code_bytes"};

static const char *only_arch(const struct table *kernels)
{
    FOR_EACH_ROW (row, kernels)
        if (texts_differ(table_text(kernels, row, "arch"), table_text(kernels, 0, "arch")))
            return NULL;
    return table_text(kernels, 0, "arch");
}

static int order(const struct table *a, size_t row_a, const struct table *b, size_t row_b,
                 bool by_arch)
{
    if (row_a == a->rows.count || row_b == b->rows.count)
        return row_a == a->rows.count ? 1 : -1;
    int by_name = strcmp(table_text(a, row_a, "name"), table_text(b, row_b, "name"));
    const char *arch_a = table_text(a, row_a, "arch"), *arch_b = table_text(b, row_b, "arch");
    return by_name || !by_arch || !arch_a || !arch_b ? by_name : strcmp(arch_a, arch_b);
}

/* Spills lie on the stack, so where they are not marked a stack that grew stands for them. */
static double new_spill_bytes(const struct pair *pair, size_t before, size_t after)
{
    const struct table *a = pair->before->kernels, *b = pair->after->kernels;
    bool marked = table_cell(a, before, "spill_store_bytes")->type &&
                  table_cell(b, after, "spill_store_bytes")->type;
    const char *key = marked ? "spill_store_bytes" : "stack_bytes";
    double change = table_number(b, after, key) - table_number(a, before, key);
    return change > 0 ? change : 0;
}

static void add_change(struct table *changes, const struct pair *pair, size_t before, size_t after)
{
    const struct table *a = pair->before->kernels, *b = pair->after->kernels;
    const char *name = table_text(b, after, "name");
    table_add(changes,
              VALUES(as_text(demangle_brief(name)), as_text(name), *table_cell(b, after, "arch"),
                     as_text(shot_name(pair->after)), as_text(pair->after->source),
                     as_count((int64_t)new_spill_bytes(pair, before, after)),
                     as_text(causes_summary(pair))));
    size_t row = changes->rows.count - 1;
    for (size_t i = 0; i < COUNT_OF(compared); i++) {
        *table_cell(changes, row, text_format("before_%s", compared[i])) =
            *table_cell(a, before, compared[i]);
        *table_cell(changes, row, text_format("after_%s", compared[i])) =
            *table_cell(b, after, compared[i]);
    }
    *table_cell(changes, row, "register_change") =
        as_change(table_number(b, after, "registers") - table_number(a, before, "registers"));
}

/* A device link lists its objects' kernels again. */
static bool is_repeat(struct hash_map *seen, const struct shot *shot, size_t row)
{
    const char *arch = table_text(shot->kernels, row, "arch");
    size_t *count = hash_map_at(
        seen, hash_text(hash_text(0, table_text(shot->kernels, row, "name")), arch ? arch : ""));
    *count += shot->source != NULL;
    return !shot->source && *count;
}

static void compare_pair(struct comparison *comparison, const struct pair *pair,
                         struct hash_map *seen)
{
    const struct table *a = pair->before->kernels, *b = pair->after->kernels;
    /* A new toolkit brings a new default architecture, and its kernels are still worth comparing.
     */
    bool by_arch = !only_arch(a) || !only_arch(b);
    for (size_t before = 0, after = 0; before < a->rows.count || after < b->rows.count;) {
        int side = order(a, before, b, after, by_arch);
        if (!is_repeat(seen, side < 0 ? pair->before : pair->after, side < 0 ? before : after)) {
            comparison->gone_kernels += side < 0;
            comparison->new_kernels += side > 0;
            if (!side && table_cell(a, before, "code_hash")->integer ==
                             table_cell(b, after, "code_hash")->integer)
                comparison->identical_kernels++;
            else if (!side)
                add_change(comparison->kernels, pair, before, after);
        }
        before += side <= 0;
        after += side >= 0;
    }
}

void kernel_changes_find(struct comparison *comparison)
{
    comparison->kernels =
        table_new("kernel name arch file source new_spill_bytes cause register_change");
    for (size_t i = 0; i < COUNT_OF(compared); i++) {
        table_add_column(comparison->kernels, text_format("before_%s", compared[i]));
        table_add_column(comparison->kernels, text_format("after_%s", compared[i]));
    }
    struct hash_map seen = {0};
    FOR_EACH (pair, &comparison->pairs)
        compare_pair(comparison, pair, &seen);
    table_sort(comparison->kernels, "register_change");
    table_sort(comparison->kernels, "new_spill_bytes");
}
