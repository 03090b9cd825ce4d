#include "base/quantity.h"
#include "size/rows.h"
#include "size/savings.h"
#include "size/size.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { OVERVIEW_ROWS = 8, CAUSES_IN_LEAD = 3 };
/* A cause is named if it explains this share of the change. */
static const double NOTABLE = 0.1;

struct two_inventories {
    const struct inventory *before, *after;
    int64_t change;
};

static struct value as_difference(int64_t before, int64_t after)
{
    return before == UNKNOWN || after == UNKNOWN ? as_count(UNKNOWN) : as_signed(after - before);
}

static bool has_changed(const struct row_change *row)
{
    return row->before->sums.shipped_bytes != row->after->sums.shipped_bytes ||
           row->before->sums.unpacked_bytes != row->after->sums.unpacked_bytes;
}

/* Here what no symbol holds is in rows like any other. */
static const struct rollup *rows_of(const struct inventory *inventory, enum size_grouping grouping)
{
    struct rollup *rows = rows_group(inventory, grouping);
    for (size_t i = 0; rows->unnamed && i < rows->unnamed->count; i++) {
        const struct rollup *remainder = rows->unnamed->items[i];
        rollup_add_to(rows, remainder->label.name, remainder->sums);
    }
    return rows;
}

/* The rows that differ, with the largest change first. */
static struct row_changes changes_of(const struct two_inventories *sides,
                                     enum size_grouping grouping)
{
    struct row_changes all = rollup_subtract(rows_of(sides->before, grouping),
                                             rows_of(sides->after, grouping), MEASURE_SHIPPED),
                       changed = {0};
    FOR_EACH (row, &all)
        if (has_changed(row))
            *LIST_ADD(&changed) = *row;
    return changed;
}

static bool is_new(const struct row_change *row)
{
    return !row->before->label.key;
}

static bool is_gone(const struct row_change *row)
{
    return !row->after->label.key;
}

static const char *note_on(const struct row_change *row)
{
    if (is_new(row) || is_gone(row))
        return is_new(row) ? "new" : "gone";
    if (row->before->instances == row->after->instances)
        return NULL;
    return text_format("%lld to %lld instances", (long long)row->before->instances,
                       (long long)row->after->instances);
}

/* The rows beyond the limit are summed in one, so that the changes still add up. */
static void add_changes(struct document *document, const char *key,
                        const struct two_inventories *sides, enum size_grouping grouping,
                        int64_t limit)
{
    /* In the overview, people get the origins in place of the templates. */
    bool is_shown = !text_equal(key, "templates");
    struct table *table =
        table_new("name kind before_bytes after_bytes change_bytes unpacked_change_bytes note");
    struct row_changes changes = changes_of(sides, grouping);
    int64_t rest_before = 0, rest_after = 0;
    FOR_EACH (row, &changes) {
        const struct sums *before = &row->before->sums, *after = &row->after->sums;
        if (table->rows.count == (size_t)limit) {
            rest_before += before->shipped_bytes;
            rest_after += after->shipped_bytes;
            continue;
        }
        table_add(table,
                  VALUES(as_text(row->label.name),
                         as_text(rows_kind(is_gone(row) ? row->before : row->after, grouping)),
                         as_count(before->shipped_bytes), as_count(after->shipped_bytes),
                         as_difference(before->shipped_bytes, after->shipped_bytes),
                         as_difference(before->unpacked_bytes, after->unpacked_bytes),
                         as_text(note_on(row))));
    }
    if (table->rows.count < changes.count)
        table_add(table,
                  VALUES(as_text(text_format("(%zu more)", changes.count - table->rows.count)),
                         as_text(NULL), as_count(rest_before), as_count(rest_after),
                         as_difference(rest_before, rest_after)));
    rows_shorten_names(table, grouping);
    const char *shown = text_format("change_bytes=change,before_bytes=before,after_bytes=after,"
                                    "unpacked_change_bytes=unpacked,_name=%s,note",
                                    rows_heading(grouping));
    document_add_table(document, key, table, is_shown ? shown : NULL);
}

static bool is_notable(const struct two_inventories *sides, double bytes)
{
    return bytes != 0 && fabs(bytes) >= NOTABLE * fabs((double)sides->change);
}

struct size_cause {
    const char *words;
    double bytes;
    bool is_in_symbols;
};

struct size_causes {
    LIST_OF(struct size_cause);
};

static void add_arch_causes(struct size_causes *causes, const struct two_inventories *sides,
                            bool (*counts)(const struct row_change *), const char *verb)
{
    struct row_changes changes = changes_of(sides, SIZE_BY_ARCH);
    struct strings archs = {0};
    double bytes = 0;
    FOR_EACH (row, &changes)
        if (counts(row) && (rows_is_for_device(row->before) || rows_is_for_device(row->after))) {
            strings_add(&archs, row->label.name);
            bytes += row->change;
        }
    if (archs.count)
        *LIST_ADD(causes) = (struct size_cause){text_format("%s %s %s", strings_sample(&archs, 4),
                                                            archs.count > 1 ? "were" : "was", verb),
                                                bytes, false};
}

/* Bit n is set if an entry for the architecture has packing n. */
static unsigned packings_of(const struct inventory *inventory, const char *arch)
{
    unsigned packings = 0;
    FOR_EACH (group, &inventory->groups)
        packings |= text_equal(group->arch, arch) ? 1U << group->packing : 0;
    return packings;
}

/* What an architecture's new bytes would take if they were packed as well as its old ones were.
 * Other code packs a little differently, so without another packing a small difference is none. */
static double packing_factor(const struct two_inventories *sides, const struct row_change *arch)
{
    static const double SAME_CODE = 0.02;
    const struct sums *before = &arch->before->sums, *after = &arch->after->sums;
    if (before->unpacked_bytes <= 0 || after->unpacked_bytes <= 0 || !after->shipped_bytes)
        return 1;
    double growth = (double)after->unpacked_bytes / (double)before->unpacked_bytes;
    bool is_repacked = packings_of(sides->before, arch->label.name) !=
                           packings_of(sides->after, arch->label.name) ||
                       sides->before->is_in_package != sides->after->is_in_package;
    return is_repacked || fabs(growth - 1) < SAME_CODE
               ? (double)before->shipped_bytes * growth / (double)after->shipped_bytes
               : 1;
}

/* Divides the change of the host and of the lasting architectures among packing and each share. */
static void add_lasting_causes(struct size_causes *causes, const struct two_inventories *sides)
{
    static const char *const names[2][SHARE_COUNT] = {
        {"host code", "host data", "host debug information", "other files"},
        {"device code", "device data", "device debug and line information", "kernel metadata"}};
    struct row_changes archs = rollup_subtract(
        rows_of(sides->before, SIZE_BY_ARCH), rows_of(sides->after, SIZE_BY_ARCH), MEASURE_SHIPPED);
    double packing = 0, shares[2][SHARE_COUNT] = {{0}};
    FOR_EACH (row, &archs) {
        bool is_device = rows_is_for_device(row->before) || rows_is_for_device(row->after);
        if (is_device && (is_new(row) || is_gone(row)))
            continue;
        double factor = is_device ? packing_factor(sides, row) : 1;
        packing += (double)row->after->sums.shipped_bytes * (1 - factor);
        for (enum share share = 0; share < SHARE_COUNT; share++)
            shares[is_device][share] += (double)rows_share(row->after, share) * factor -
                                        (double)rows_share(row->before, share);
    }
    *LIST_ADD(causes) = (struct size_cause){packing > 0 ? "device code is compressed less"
                                                        : "device code is compressed more",
                                            packing, false};
    for (int is_device = 0; is_device < 2; is_device++)
        for (enum share share = 0; share < SHARE_COUNT; share++) {
            double bytes = shares[is_device][share];
            *LIST_ADD(causes) = (struct size_cause){
                text_format("%s %s", names[is_device][share], bytes > 0 ? "grew" : "shrank"), bytes,
                is_device && (share == SHARE_CODE || share == SHARE_DATA)};
        }
}

static int larger_first(const void *first, const void *second)
{
    const struct size_cause *a = first, *b = second;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes)
                                : strcmp(a->words, b->words);
}

static int smaller_first(const void *first, const void *second)
{
    return -larger_first(first, second);
}

/* Those that push the way of the change come first. */
static struct size_causes causes_of(const struct two_inventories *sides)
{
    struct size_causes causes = {0};
    add_arch_causes(&causes, sides, is_new, "added");
    add_arch_causes(&causes, sides, is_gone, "dropped");
    add_lasting_causes(&causes, sides);
    if (causes.items)
        qsort(causes.items, causes.count, sizeof *causes.items,
              sides->change < 0 ? smaller_first : larger_first);
    return causes;
}

static void add_causes(struct document *document, const struct size_causes *causes)
{
    struct table *table = table_new("cause change_bytes");
    FOR_EACH (cause, causes)
        if (llround(cause->bytes))
            table_add(table, VALUES(as_text(cause->words), as_signed(llround(cause->bytes))));
    document_add_table(document, "causes", table, NULL);
}

/* The origin that grew or shrank most, where one explains much of the change in code. */
static const char *main_template(const struct two_inventories *sides, double code_change)
{
    struct row_changes changes = changes_of(sides, SIZE_BY_ORIGIN);
    FOR_EACH (row, &changes)
        if (row->before->first.item || row->after->first.item)
            return row->change / code_change >= 0.5 ? text_format(", most in %s", row->label.name)
                                                    : "";
    return "";
}

static void add_lead(struct document *document, const struct two_inventories *sides,
                     const struct size_causes *causes)
{
    const char *before = quantity_bytes((double)sides->before->file_bytes);
    const char *after = quantity_bytes((double)sides->after->file_bytes);
    if (!sides->change) {
        document_lead(document, "%s is the same size as %s: %s", sides->after->title,
                      sides->before->title, after);
        return;
    }
    struct strings reasons = {0};
    FOR_EACH (cause, causes) {
        const char *where =
            !reasons.count && cause->is_in_symbols ? main_template(sides, cause->bytes) : "";
        if (reasons.count < CAUSES_IN_LEAD && (!reasons.count || is_notable(sides, cause->bytes)))
            strings_add(&reasons, text_format("%s (%s%s)", cause->words,
                                              quantity_bytes_change(cause->bytes), where));
    }
    double share = fabs((double)sides->change) / (double)MAX(sides->before->file_bytes, 1);
    document_lead(document, "%s is %s (%s) %s than %s, %s to %s: %s", sides->after->title,
                  quantity_bytes(fabs((double)sides->change)), quantity_percent(share),
                  sides->change > 0 ? "larger" : "smaller", sides->before->title, before, after,
                  strings_join(&reasons, "; "));
}

struct standing {
    struct gpu_list gpus;
    int oldest_release;
    int64_t wasted_bytes;
};

static struct standing standing_of(const struct inventory *inventory)
{
    struct gpu_coverage coverage = gpus_coverage(inventory);
    struct gpu_list gpus = gpus_judge(&coverage, NULL);
    return (struct standing){gpus, gpus_oldest_release(&gpus),
                             duplicates_find(inventory).wasted_bytes};
}

static void tell_standing(struct document *document, const struct two_inventories *sides,
                          const struct standing *before, const struct standing *after)
{
    if (is_notable(sides, (double)(after->wasted_bytes - before->wasted_bytes)))
        document_say(document, "Copies of the same code or data waste %s, from %s.",
                     quantity_bytes((double)after->wasted_bytes),
                     quantity_bytes((double)before->wasted_bytes));
    const char *effect = savings_effect_on_gpus(&before->gpus, &after->gpus);
    if (effect)
        document_say(document, "GPUs: there is now %s.", effect);
    if (before->oldest_release && after->oldest_release &&
        before->oldest_release != after->oldest_release)
        document_say(document, "It now needs %s, in place of %s.",
                     gpus_driver_in_words(after->oldest_release),
                     gpus_driver_in_words(before->oldest_release));
}

static void add_summary(struct document *document, const struct two_inventories *sides,
                        const struct standing *before, const struct standing *after)
{
    struct table *summary =
        table_new("file_bytes device_bytes baseline_file_bytes baseline_device_bytes change_bytes "
                  "wasted_bytes baseline_wasted_bytes oldest_cuda baseline_oldest_cuda");
    table_add(summary,
              VALUES(as_count(sides->after->file_bytes), as_count(sides->after->device_bytes),
                     as_count(sides->before->file_bytes), as_count(sides->before->device_bytes),
                     as_signed(sides->change), as_count(after->wasted_bytes),
                     as_count(before->wasted_bytes),
                     as_text(gpus_release_name(after->oldest_release)),
                     as_text(gpus_release_name(before->oldest_release))));
    document_add_object(document, "summary", summary);
}

void size_compare(struct document *document, const struct inventory *before,
                  const struct inventory *after, const struct size_request *request)
{
    struct two_inventories sides = {before, after, after->file_bytes - before->file_bytes};
    struct standing old = standing_of(before), new = standing_of(after);
    struct size_causes causes = causes_of(&sides);
    add_lead(document, &sides, &causes);
    add_summary(document, &sides, &old, &new);
    add_changes(document, "rows", &sides, request->grouping, request->limit);
    if (request->is_overview && after->members.count > 2)
        add_changes(document, NULL, &sides, SIZE_BY_FILE, OVERVIEW_ROWS);
    if (request->is_overview) {
        int64_t limit = request->limit == UNKNOWN ? UNKNOWN : OVERVIEW_ROWS;
        add_changes(document, "origins", &sides, SIZE_BY_ORIGIN, limit);
        add_changes(document, "templates", &sides, SIZE_BY_TEMPLATE, limit);
    }
    tell_standing(document, &sides, &old, &new);
    add_causes(document, &causes);
    rows_add_sizes(document, after);
    rows_add_gpus(document, &new.gpus);
    rows_add_notes(document, after);
}
