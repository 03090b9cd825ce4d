#include "experiment/calls.h"

#include "base/arena.h"
#include "base/path.h"
#include "base/quantity.h"
#include "cuda/definitions.h"
#include "cuda/demangle.h"
#include "model/costs.h"
#include "model/details.h"
#include "model/places.h"

#include <math.h>
#include <string.h>

struct call {
    const struct library_use *use;
    double front_end_s, kernels_s;
    int64_t kernels, code_bytes;
    const char *type; /* of the project, that one of its kernels names */
    struct place place;
};

struct calls {
    LIST_OF(struct call);
};

static const char *family_of(const struct rollup *kernel)
{
    return demangle_brief(text_copy_n(kernel->label.name, strcspn(kernel->label.name, "<")));
}

struct strings calls_kernel_families(const struct rollup *kernels)
{
    struct strings families = {0};
    FOR_EACH (kernel, kernels)
        if ((*kernel)->first.is_kernel && origin_is_library((*kernel)->label.name))
            strings_add_once(&families, family_of(*kernel));
    return families;
}

static size_t words_in_common(const struct word_hashes *words, const struct hash_map *others)
{
    size_t count = 0;
    FOR_EACH (word, words)
        count += hash_map_get(others, *word);
    return count;
}

/* The front end spells a name with its aliases, and the symbol without. So a kernel goes to the
 * instantiation that has most of its words, and of equals to one that has no kernel yet. */
static const struct kernel_instantiation *instantiation_of(const struct rollup *kernel,
                                                           const struct time_trace *trace,
                                                           const struct hash_map *words,
                                                           size_t *taken)
{
    struct word_hashes own = definitions_words(kernel->label.name, strlen(kernel->label.name));
    const char *family = family_of(kernel);
    size_t best = trace->kernels.count, most = 0;
    for (size_t i = 0; i < trace->kernels.count; i++) {
        if (!text_equal(trace->kernels.items[i].family, family))
            continue;
        size_t score = 2 * words_in_common(&own, &words[i]) + !taken[i];
        if (score > most) {
            most = score;
            best = i;
        }
    }
    taken[best]++;
    return most ? &trace->kernels.items[best] : NULL;
}

static void charge_kernels(struct calls *calls, const struct rollup *kernels,
                           const struct time_trace *trace)
{
    size_t *taken = arena_alloc((trace->kernels.count + 1) * sizeof *taken);
    struct hash_map *words = arena_alloc((trace->kernels.count + 1) * sizeof *words);
    for (size_t i = 0; i < trace->kernels.count; i++) {
        const struct kernel_instantiation *each = &trace->kernels.items[i];
        const char *text =
            text_format("%s %s", each->detail, text_or(trace->uses.items[each->use].caller, ""));
        struct word_hashes all = definitions_words(text, strlen(text));
        FOR_EACH (word, &all)
            *hash_map_at(&words[i], *word) = 1;
    }
    FOR_EACH (kernel, kernels) {
        const struct kernel_instantiation *found = instantiation_of(*kernel, trace, words, taken);
        if (!found || found->use >= calls->count)
            continue;
        struct call *call = &calls->items[found->use];
        struct origin origin = origin_of((*kernel)->label.name);
        call->kernels++;
        call->kernels_s += (*kernel)->sums.seconds -
                           rollup_find(*kernel, costs_label_of(WORK_INSTANTIATING))->sums.seconds;
        call->code_bytes += (*kernel)->sums.code_bytes;
        call->type = origin.kind == ORIGIN_TYPE ? origin.name : call->type;
    }
}

static double seconds_of(const struct call *call)
{
    return call->front_end_s + call->kernels_s;
}

static int costliest_first(const void *left, const void *right)
{
    return ORDER_OF(seconds_of(right), seconds_of(left));
}

static const char *shown(const char *name)
{
    return name ? origin_shown((struct origin){name, ORIGIN_FUNCTION}) : NULL;
}

static long long count_includers(const struct measurement *unit, const char *path)
{
    struct header_list headers = {0};
    long long count = 0;
    const struct scope *scope = scope_of_tree(unit->build->history);
    FOR_EACH (target, &scope->targets) {
        if (!target->measured || !measurement_is_cuda(target->measured))
            continue;
        details_read_headers(target->measured, &headers);
        FOR_EACH (header, &headers)
            count += text_equal(header->path, path);
    }
    return count;
}

/* The body of a function that is no template is compiled whether or not anything calls it. */
static bool burdens_includers(const struct call *call, const struct measurement *unit)
{
    return call->kernels && !call->use->caller && text_differs(call->place.path, unit->source);
}

static const char *describe(const struct call *call)
{
    const char *place = places_shown(call->place);
    if (!call->use->callee)
        return text_format("%s%s", shown(call->use->caller),
                           place ? text_format(" (%s)", place) : "");
    return text_format(
        "%s%s%s%s", shown(call->use->callee),
        call->place.function ? text_format(" in %s", shown(call->place.function)) : "",
        place ? text_format(" at %s", place) : "",
        call->place.rivals
            ? text_format(" (or %s like it)", quantity_of(call->place.rivals, "other line"))
            : "");
}

static void add_row(struct table *table, const struct call *call, const struct measurement *unit)
{
    const struct place *place = &call->place;
    table_add(table,
              VALUES(as_text(shown(call->use->callee)), as_text(call->use->callee),
                     as_text(shown(place->function)), as_text(place->function),
                     as_text(place->path ? text_format("%s:%d", path_base(place->path), place->line)
                                         : NULL),
                     as_text(place->path), as_count(place->path ? place->line : UNKNOWN),
                     as_real(seconds_of(call)), as_real(call->front_end_s),
                     as_count(call->use->count), unless_zero(call->kernels),
                     unless_zero(call->code_bytes),
                     as_count(burdens_includers(call, unit) ? count_includers(unit, place->path)
                                                            : UNKNOWN)));
}

static void tell_of_includers(struct document *document, const struct calls *calls,
                              const struct measurement *unit)
{
    FOR_EACH (call, calls)
        if (burdens_includers(call, unit))
            document_say(document,
                         "%s is in a header and in no template, so each CUDA file that includes it "
                         "compiles its %s, "
                         "whether it calls it or not; %s on record.",
                         describe(call), quantity_of(call->kernels, "kernel"),
                         quantity_of(count_includers(unit, call->place.path), "such file"));
}

void calls_report(struct document *document, const struct measurement *unit,
                  const struct rollup *kernels, const struct time_trace *trace, int64_t limit)
{
    struct calls calls = {0};
    FOR_EACH (use, &trace->uses)
        *LIST_ADD(&calls) = (struct call){.use = use, .front_end_s = fmax(use->seconds, 0)};
    charge_kernels(&calls, kernels, trace);
    LIST_SORT(&calls, costliest_first);
    struct own_files files = places_files(unit, false);
    struct table *table = table_new("_callee callee _function function _place file line wall_s "
                                    "front_end_s uses kernels code_bytes includers");
    size_t kept = 0;
    FOR_EACH (call, &calls) {
        const struct library_use *use = call->use;
        if (kept == (size_t)limit || seconds_of(call) < SMALL_SHARE / 2 * unit->usage.wall_s)
            break;
        call->place = use->callee
                          ? places_of_call(&files, use->caller, use->callee, call->type)
                          : places_of_origin(&files, (struct origin){use->caller, ORIGIN_FUNCTION});
        call->place.function = text_or(use->caller, call->place.function);
        add_row(table, call, unit);
        kept++;
    }
    calls.count = kept;
    if (calls.count && seconds_of(calls.items) >= SMALL_SHARE * unit->usage.wall_s)
        document_lead(
            document, "%s costs most of what is instantiated: about %s%s", describe(calls.items),
            quantity_seconds(seconds_of(calls.items)),
            calls.items->kernels
                ? text_format(", with its %s", quantity_of(calls.items->kernels, "kernel"))
                : "");
    tell_of_includers(document, &calls, unit);
    document_add_table(document, "calls", table,
                       "wall_s=about,front_end_s=instantiating,kernels,code_bytes=code,_callee="
                       "call,_function=in,_place=at");
}
