#include "base/quantity.h"
#include "cuda/short_names.h"
#include "size/rows.h"
#include "size/savings.h"
#include "size/size.h"

#include <sys/param.h>

enum { OVERVIEW_ROWS = 5, KINDS_IN_LEAD = 3 };
/* The overview leaves out what is a smaller share of the files than this. */
static const double WORTH_TELLING = 0.005;

static const char *share_of(const struct inventory *inventory, int64_t bytes)
{
    return quantity_percent((double)bytes / (double)MAX(inventory->file_bytes, 1));
}

static const char *bytes_and_share(const struct inventory *inventory, int64_t bytes)
{
    return text_format("%s (%s)", quantity_bytes((double)bytes), share_of(inventory, bytes));
}

static struct strings device_archs(const struct inventory *inventory)
{
    struct strings archs = {0};
    FOR_EACH (size, &inventory->sizes.rows)
        if (size->arch)
            strings_add_once(&archs, size->arch);
    return archs;
}

static void add_lead(struct document *document, const struct inventory *inventory)
{
    struct strings archs = device_archs(inventory), largest = {0};
    struct largest_rows kinds =
        rollup_largest(rows_group(inventory, SIZE_BY_KIND), MEASURE_SHIPPED, KINDS_IN_LEAD);
    FOR_EACH (kind, &kinds)
        strings_add(&largest, text_format("%s %s", (*kind)->label.name,
                                          share_of(inventory, (*kind)->sums.shipped_bytes)));
    const char *device = "with no device code";
    if (archs.count)
        device = text_format("%s of it for %s", share_of(inventory, inventory->device_bytes),
                             archs.count == 1 ? archs.items[0]
                                              : text_format("%zu architectures", archs.count));
    document_lead(document, "%s: %s, %s%s%s", inventory->title,
                  quantity_bytes((double)inventory->file_bytes), device, largest.count ? ": " : "",
                  strings_join(&largest, ", "));
}

static void add_summary(struct document *document, const struct inventory *inventory,
                        const struct duplicates *duplicates, const struct gpu_list *gpus)
{
    int64_t unpacked = 0, entries = 0, functions = 0;
    FOR_EACH (size, &inventory->sizes.rows)
        unpacked = sum_or_unknown(unpacked, size->unpacked_bytes);
    FOR_EACH (group, &inventory->groups) {
        entries += group->entries;
        functions += text_starts(group->arch, "sm_") ? group->functions : 0;
    }
    struct strings archs = device_archs(inventory);
    bool is_counted = !inventory->has_recorded_part;
    struct table *summary = table_new("file_bytes device_bytes unpacked_bytes wasted_bytes entries "
                                      "functions archs oldest_cuda oldest_driver");
    table_add(summary,
              VALUES(as_count(inventory->file_bytes), as_count(inventory->device_bytes),
                     as_count(unpacked), as_count(duplicates->wasted_bytes),
                     as_count(is_counted ? entries : UNKNOWN),
                     as_count(is_counted ? functions : UNKNOWN), as_text(rows_arch_list(&archs)),
                     as_text(gpus_release_name(gpus_oldest_release(gpus))),
                     as_text(gpus_driver_of(gpus_oldest_release(gpus)))));
    document_add_object(document, "summary", summary);
}

static bool is_worth_telling(const struct inventory *inventory, double bytes)
{
    return bytes > 0 && bytes >= WORTH_TELLING * (double)inventory->file_bytes;
}

static void tell_duplicates(struct document *document, const struct inventory *inventory,
                            const struct duplicates *duplicates)
{
    if (!is_worth_telling(inventory, (double)duplicates->wasted_bytes))
        return;
    document_lead(document, "Copies of the same code or data waste %s",
                  bytes_and_share(inventory, duplicates->wasted_bytes));
    if (is_worth_telling(inventory,
                         (double)(duplicates->wasted_bytes - duplicates->wasted_data_bytes)))
        document_say(document,
                     "Each source file that uses a kernel stores it again. Launch it from "
                     "one file, or declare it 'extern template' in the others.");
    if (is_worth_telling(inventory, (double)duplicates->wasted_data_bytes))
        document_say(document,
                     "Initialised __device__ data is stored for each architecture of each "
                     "file that has it. Keep one copy on the host, and upload it.");
    struct table *shown = table_new("wasted_bytes each_bytes stored kind name");
    FOR_EACH_ROW (row, table_head(duplicates->table, OVERVIEW_ROWS)) {
        table_add(shown, NO_VALUES);
        FOR_EACH (key, &shown->keys)
            *table_cell(shown, row, *key) = *table_cell(duplicates->table, row, *key);
    }
    short_names_in(shown, "name");
    document_add_table(document, NULL, shown,
                       "wasted_bytes=wasted,each_bytes=each,stored=copies,kind,name");
}

static void tell_missing_modules(struct document *document, const struct gpu_list *gpus)
{
    long long fewest = INT64_MAX, most = 0, all = 0;
    FOR_EACH (gpu, gpus) {
        if (gpu->support == RUNS_NOT || !gpu->missing_modules)
            continue;
        fewest = MIN(fewest, gpu->missing_modules);
        most = MAX(most, gpu->missing_modules);
        all = gpu->direct_modules + gpu->jit_modules + gpu->missing_modules;
    }
    if (most)
        document_say(document,
                     "\"In part\" means no code in %s%lld of its %lld compiled files. That is "
                     "harmless only if the program calls those on other GPUs alone.",
                     fewest < most ? text_format("%lld to ", fewest) : "", most, all);
}

static void tell_gpus(struct document *document, const struct gpu_coverage *coverage,
                      const struct gpu_list *gpus)
{
    static const char *const phrases[] = {[RUNS_DIRECTLY] = "on",
                                          [RUNS_BY_JIT] = "only by JIT on",
                                          [RUNS_PARTLY] = "in part on",
                                          [RUNS_PARTLY_BY_JIT] = "in part, and only by JIT, on",
                                          [RUNS_NOT] = "not on"};
    if (!gpus->count)
        return;
    struct strings parts = {0};
    for (int support = RUNS_DIRECTLY; support >= RUNS_NOT; support--)
        if (gpus_with(gpus, support))
            strings_add(&parts, text_format("%s %s", phrases[support], gpus_with(gpus, support)));
    if (parts.count == 1 && gpus_with(gpus, RUNS_NOT))
        document_lead(document, "Runs on no GPU: it holds no code that a driver can load, as when "
                                "relocatable code (-rdc) had no device link for its architecture");
    else
        document_lead(document, "Runs %s", strings_join(&parts, "; "));
    tell_missing_modules(document, gpus);
    int oldest = gpus_oldest_release(gpus), for_jit = 0;
    FOR_EACH (gpu, gpus)
        if (gpu->jit_modules && gpu->oldest_release && (!for_jit || gpu->oldest_release < for_jit))
            for_jit = gpu->oldest_release;
    if (oldest)
        document_say(
            document, "It needs %s or newer%s.%s", gpus_driver_in_words(oldest),
            oldest == coverage->needed_release ? text_format(", as %s", coverage->reason) : "",
            for_jit > oldest ? text_format(" JIT needs %s.", gpus_driver_in_words(for_jit)) : "");
}

static struct table *savings_worth_telling(const struct inventory *inventory,
                                           const struct savings *savings, bool drops)
{
    struct savings chosen = {0};
    FOR_EACH (saving, savings)
        if (saving->drops == drops && is_worth_telling(inventory, (double)saving->bytes))
            *LIST_ADD(&chosen) = *saving;
    return savings_table(&chosen, inventory);
}

static void tell_savings(struct document *document, const struct inventory *inventory,
                         const struct savings *savings)
{
    struct table *modes = savings_worth_telling(inventory, savings, false);
    document_add_table(document, NULL, modes,
                       "saved_bytes=saves,share,cpu_s=CPU,flags=compressing with,price");
    if (modes->rows.count && inventory->compression.is_sampled)
        document_say(document, "Those figures are from a sample; --exact packs every entry.");
    document_add_table(document, NULL, savings_worth_telling(inventory, savings, true),
                       "saved_bytes=saves,share,subject=dropping,price");
}

static void tell_places(struct document *document, const struct inventory *inventory)
{
    int64_t bytes[] = {[PLACE_LOADED] = 0, [PLACE_RELOCATABLE] = 0, [PLACE_EMBEDDED] = 0};
    FOR_EACH (group, &inventory->groups)
        bytes[group->place] += group->shipped_bytes;
    if (bytes[PLACE_LOADED] && is_worth_telling(inventory, (double)bytes[PLACE_RELOCATABLE]))
        document_say(document,
                     "%s is relocatable code (-rdc), which a device link copies and keeps.",
                     bytes_and_share(inventory, bytes[PLACE_RELOCATABLE]));
    if (is_worth_telling(inventory, (double)bytes[PLACE_EMBEDDED]))
        document_say(document, "%s is device code kept in arrays, for the program to load itself.",
                     bytes_and_share(inventory, bytes[PLACE_EMBEDDED]));
}

void size_report(struct document *document, const struct inventory *inventory,
                 const struct size_request *request)
{
    struct duplicates duplicates = duplicates_find(inventory);
    struct gpu_coverage coverage = gpus_coverage(inventory);
    struct gpu_list gpus = gpus_judge(&coverage, NULL);
    struct savings savings = savings_list(inventory, &coverage);
    if (inventory->title)
        add_lead(document, inventory);
    add_summary(document, inventory, &duplicates, &gpus);
    rows_add_table(document, "rows", inventory, request->grouping, request->limit);
    if (request->is_overview) {
        tell_places(document, inventory);
        if (inventory->members.count > 2)
            rows_add_table(document, NULL, inventory, SIZE_BY_FILE, OVERVIEW_ROWS);
        if (inventory->holdings.count)
            rows_add_table(document, NULL, inventory, SIZE_BY_ORIGIN, OVERVIEW_ROWS);
        tell_duplicates(document, inventory, &duplicates);
        tell_gpus(document, &coverage, &gpus);
    }
    if (request->is_overview || inventory->compression.effort == EFFORT_EXACT)
        tell_savings(document, inventory, &savings);
    rows_add_sizes(document, inventory);
    rows_add_entries(document, inventory);
    document_add_table(
        document, "duplicates",
        table_head(duplicates.table, request->limit == UNKNOWN ? SIZE_MAX : (size_t)request->limit),
        NULL);
    rows_add_gpus(document, &gpus);
    document_add_table(document, "savings", savings_table(&savings, inventory), NULL);
    rows_add_notes(document, inventory);
}
