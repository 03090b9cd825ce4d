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

/* An instantiation, while it waits for its kernel. */
struct candidate {
    const struct kernel_instantiation *instantiation;
    struct hash_map words;
    bool is_taken;
};

struct candidates {
    LIST_OF(struct candidate);
};

static struct candidates candidates_of(const struct time_trace *trace)
{
    struct candidates candidates = {0};
    FOR_EACH (each, &trace->kernels) {
        struct candidate *candidate = LIST_ADD(&candidates);
        *candidate = (struct candidate){.instantiation = each};
        const char *text =
            text_format("%s %s", each->detail, text_or(trace->uses.items[each->use].caller, ""));
        struct word_hashes words = definitions_words(text, strlen(text));
        FOR_EACH (word, &words)
            *hash_map_at(&candidate->words, *word) = 1;
    }
    return candidates;
}

/* The front end spells a name with its aliases, and the symbol without, so they match only by their
 * words. The kernel's origin counts most, and next that each instantiation makes one kernel. */
static struct candidate *best_for(const struct rollup *kernel, struct origin origin,
                                  struct candidates *candidates)
{
    struct word_hashes own = definitions_words(kernel->label.name, strlen(kernel->label.name));
    const char *family = family_of(kernel);
    uint64_t origin_word = hash_text(0, demangle_last_name(origin.name));
    struct candidate *best = NULL;
    size_t most = 0;
    FOR_EACH (each, candidates) {
        size_t rank = 2 * hash_map_get(&each->words, origin_word) + !each->is_taken,
               score = rank * (own.count + 1) + words_in_common(&own, &each->words);
        if (score > most && text_equal(each->instantiation->family, family)) {
            most = score;
            best = each;
        }
    }
    return best;
}

static void charge(struct call *call, const struct rollup *kernel, struct origin origin)
{
    const struct rollup *instantiating = rollup_find(kernel, costs_label_of(WORK_INSTANTIATING));
    call->kernels++;
    call->kernels_s += kernel->sums.seconds - instantiating->sums.seconds;
    call->code_bytes += kernel->sums.code_bytes;
    call->type = origin.kind == ORIGIN_TYPE ? origin.name : call->type;
}

/* The kernels whose names tell most choose first. */
static void charge_kernels(struct calls *calls, const struct rollup *kernels,
                           const struct time_trace *trace)
{
    struct candidates candidates = candidates_of(trace);
    for (enum origin_kind kind = ORIGIN_FUNCTION; kind <= ORIGIN_UNKNOWN; kind++)
        FOR_EACH (kernel, kernels) {
            struct origin origin = origin_of((*kernel)->label.name);
            struct candidate *found =
                origin.kind == kind ? best_for(*kernel, origin, &candidates) : NULL;
            if (!found || found->instantiation->use >= calls->count)
                continue;
            found->is_taken = true;
            charge(&calls->items[found->instantiation->use], *kernel, origin);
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
