#include "report/headers.h"

#include "base/path.h"
#include "base/quantity.h"
#include "base/words.h"
#include "cuda/includes.h"
#include "model/edits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PAST_COMPILES = 200 };

void headers_report(struct document *document, const struct scope *scope, int64_t limit)
{
    struct rollup *all = costs_of_scope(scope, GROUPED(BY_HEADER));
    struct largest_rows rows = rollup_largest(all, MEASURE_TEXT, limit);
    struct table *ranking = table_new("_header path sources text_bytes estimated_s first_through");
    FOR_EACH (each, &rows) {
        const struct rollup *row = *each;
        table_add(ranking, VALUES(as_text(includes_name(row->label.name, row->first.is_system)),
                                  as_text(row->label.name), as_count(row->sources),
                                  as_count(row->sums.text_bytes),
                                  as_real(row->sums.steps.usage.wall_s), as_text(row->first.item)));
    }
    document_lead(document, "%s of preprocessed text in %s",
                  quantity_bytes((double)all->sums.text_bytes),
                  quantity_of(all->sums.count, "CUDA file"));
    document_add_table(
        document, "headers", ranking,
        "text_bytes=text,estimated_s=estimate,sources=files,_header,first_through=first through");
    document_say_cut(document, all->count, limit);
    if (rows.count)
        document_say(
            document,
            "'text' is all that a header was the first to bring, summed over files. 'estimate' is "
            "that text's share of preprocess and cudafe++; cicc and cc1plus parse it too.");
}

/* A touch without an edit counts too, since the compile ran all the same. */
static struct strings causes_of(const struct measurement *before, const struct measurement *unit)
{
    struct strings causes = {0};
    strings_add_all(&causes, edits_of_headers(before, unit)->items);
    bool is_touch = measurement_same_inputs(before, unit);
    FOR_EACH (clue, &unit->settings->clues)
        if (is_touch && text_equal(clue->kind, CLUE_NEWER) && *clue->subject == '/')
            strings_add(&causes, clue->subject);
    return causes;
}

/* Files that changed together share the compile. */
static void add_history(struct rollup *history, const struct measurement *newest)
{
    struct measurement_list past = measurement_past_compiles(newest, PAST_COMPILES);
    for (size_t i = 0; i + 1 < past.count; i++) {
        const struct measurement *unit = past.items[i], *before = past.items[i + 1];
        struct strings causes = causes_of(before, unit);
        double sharers = (double)causes.count + measurement_source_differs(before, unit);
        FOR_EACH (path, &causes)
            rollup_add(
                history,
                &(struct cost){
                    .labels =
                        {[BY_HEADER] = label_of(*path), [BY_KIND] = label_of(unit->build->id)},
                    .sums.seconds = fmax(unit->usage.wall_s, 0) / sharers});
    }
}

static double history_s(const struct rebuilds *rebuilds, const struct rollup *header)
{
    return rollup_find(rebuilds->history, header->label)->sums.seconds;
}

struct header_order {
    const struct rebuilds *rebuilds;
    bool by_history;
};

/* Of headers that cost the same, one that has changed matters more, and then the one read first. */
static int costliest_first(const void *left, const void *right, void *context)
{
    const struct header_order *order = context;
    const struct rollup *a = *(struct rollup *const *)left, *b = *(struct rollup *const *)right;
    bool is_a_borrowed = hash_map_get(&order->rebuilds->borrowed, a->label.key);
    if (is_a_borrowed != (bool)hash_map_get(&order->rebuilds->borrowed, b->label.key))
        return is_a_borrowed ? 1 : -1;
    int by_touch = ORDER_OF(b->sums.seconds, a->sums.seconds),
        by_history = ORDER_OF(history_s(order->rebuilds, b), history_s(order->rebuilds, a));
    if (by_history && (order->by_history || !by_touch))
        return by_history;
    return by_touch ? by_touch : ORDER_OF(a->position, b->position);
}

static void sort_headers(const struct rebuilds *rebuilds, bool by_history)
{
    if (rebuilds->touches->count)
        qsort_r((void *)rebuilds->touches->items, rebuilds->touches->count, sizeof(struct rollup *),
                costliest_first, &(struct header_order){rebuilds, by_history});
}

static bool is_vendored(const char *path)
{
    struct strings folders = strings_split(text_lower(path), "/");
    return words_have(
        &folders,
        "third_party third-party thirdparty 3rdparty vendor extern external _deps site-packages");
}

/* A package's `include` folder is beside its sources. So a header is another project's if the
 * files that read it mostly lie outside its package, unless it was seen to be edited. */
static void find_borrowed(struct rebuilds *rebuilds)
{
    FOR_EACH (each, rebuilds->touches) {
        const struct rollup *header = *each;
        const char *path = header->label.name, *package = includes_package(path);
        bool is_own = !is_vendored(path_relative(path, header->first.unit->build->root));
        double within_s = 0;
        FOR_EACH (folder, header)
            within_s +=
                !package || path_is_under(text_format("%s/", (*folder)->label.name), package)
                    ? (*folder)->sums.seconds
                    : 0;
        if (history_s(rebuilds, header) <= 0 && (!is_own || 2 * within_s < header->sums.seconds))
            *hash_map_at(&rebuilds->borrowed, header->label.key) = 1;
    }
}

struct rebuilds rebuilds_read(const struct scope *scope)
{
    struct rebuilds rebuilds = {.touches = rollup_new(GROUPED(BY_HEADER, BY_DIR)),
                                .history = rollup_new(GROUPED(BY_HEADER, BY_KIND))};
    FOR_EACH (target, &scope->targets) {
        const struct measurement *timed = target_timed_record(target), *unit = target->measured;
        rollup_add(rebuilds.touches,
                   &(struct cost){.sums.seconds = timed ? fmax(timed->usage.wall_s, 0) : 0});
        if (!unit || !unit->header_set)
            continue;
        const struct strings *headers = edits_own_headers(unit);
        struct cost cost = {.labels[BY_DIR] = label_of(path_folder(unit->source)),
                            .from.unit = unit,
                            .sums = {.seconds = fmax(unit->usage.wall_s, 0), .count = 1}};
        FOR_EACH (path, headers) {
            cost.labels[BY_HEADER] = label_of(*path);
            rollup_add(rebuilds.touches, &cost);
        }
        add_history(rebuilds.history, unit);
    }
    find_borrowed(&rebuilds);
    sort_headers(&rebuilds, false);
    return rebuilds;
}

struct table *rebuilds_table(const struct rebuilds *rebuilds, int64_t limit)
{
    struct table *table = table_new("_header path wall_s share sources changes history_s");
    FOR_EACH (each, rebuilds->touches) {
        const struct rollup *header = *each, *past = rollup_find(rebuilds->history, header->label);
        if (table->rows.count < (size_t)limit)
            table_add(table, VALUES(as_text(path_shown(header->label.name)),
                                    as_text(header->label.name), as_real(header->sums.seconds),
                                    as_real(header->sums.seconds /
                                            fmax(rebuilds->touches->sums.seconds, 1e-9)),
                                    as_count(header->sums.count), unless_zero((int64_t)past->count),
                                    as_real(past->count ? past->sums.seconds : UNKNOWN)));
    }
    return table;
}

const char *rebuilds_describe_first(const struct rebuilds *rebuilds)
{
    const struct rollup *header = rebuilds->touches->items[0];
    return text_format("Touching %s compiles %s again, for %s", path_shown(header->label.name),
                       quantity_of(header->sums.count, "file"),
                       quantity_seconds(header->sums.seconds));
}

static void mention_unknown(struct document *document, const struct scope *scope)
{
    long long unknown = 0;
    FOR_EACH (target, &scope->targets)
        unknown += target->latest->source && (!target->measured || !target->measured->header_set);
    if (unknown)
        document_say(document, "The headers of %s are not on record, so their time is left out.",
                     quantity_of(unknown, "file"));
}

void rebuilds_report(struct document *document, const struct scope *scope, bool by_history,
                     int64_t limit)
{
    struct rebuilds rebuilds = rebuilds_read(scope);
    const struct rollup *headers = rebuilds.touches;
    if (headers->count)
        document_lead(document, "%s", rebuilds_describe_first(&rebuilds));
    else if (scope->targets.count)
        document_lead(document, "No header of the project is on record.");
    sort_headers(&rebuilds, by_history);
    document_add_table(
        document, "headers", rebuilds_table(&rebuilds, limit),
        "wall_s=a touch costs,share,sources=files,changes,history_s=has cost,_header");
    document_say_cut(document, headers->count, limit);
    if (rebuilds.borrowed.count)
        document_say(document, "%s of other projects, which a team seldom edits, come last.",
                     quantity_of((long long)rebuilds.borrowed.count, "header"));
    if (rebuilds.history->count)
        document_say(document,
                     "'has cost' is the time of the recorded compiles that followed its changes%s.",
                     by_history ? "" : "; --sort history ranks by that");
    mention_unknown(document, scope);
    if (headers->count)
        document_next(
            document,
            text_format("explain %s", text_shell_word(path_shown(headers->items[0]->label.name))),
            "who includes the first, and what only it brings");
}
