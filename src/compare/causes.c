#include "compare/causes.h"

#include "base/arena.h"
#include "base/path.h"
#include "base/quantity.h"
#include "compare/growth.h"
#include "compare/noise.h"
#include "cuda/demangle.h"
#include "cuda/options.h"
#include "model/details.h"
#include "model/rollup.h"

#include <math.h>

enum { NAMED_HEADERS = 3 };

/* The same for a header in every checkout, and under every toolkit. */
static uint64_t header_key(const char *path, bool is_system, const struct measurement *unit)
{
    if (is_system)
        return hash_text(0, includes_name(path, true));
    return hash_text(0, path_is_under(path, unit->build->root)
                            ? path_relative(path, unit->build->root)
                            : path_base(path));
}

static const char *name_of(const struct inclusion *header)
{
    return includes_name(header->path, header->is_system);
}

struct growth {
    double bytes;                     /* its own, and that of the new headers that it brings */
    const struct inclusion *newcomer; /* the heaviest of those */
};

/* New text is charged to the nearest file above it that was there before. */
static struct growth *measure_growth(const struct measurement *light_unit,
                                     const struct measurement *heavy_unit,
                                     const struct include_tree *heavy)
{
    struct include_tree light = details_include_tree(light_unit);
    struct hash_map old_bytes = {0};
    FOR_EACH (header, &light)
        *hash_map_at(&old_bytes, header_key(header->path, header->is_system, light_unit)) =
            (size_t)header->own_bytes + 1;
    struct growth *growth = arena_alloc(heavy->count * sizeof *growth);
    for (size_t i = heavy->count; i--;) {
        const struct inclusion *header = &heavy->items[i];
        size_t old =
            *hash_map_at(&old_bytes, header_key(header->path, header->is_system, heavy_unit));
        growth[i].bytes += (double)header->own_bytes - (old ? (double)old - 1 : 0);
        if (header->included_by < 0 || (old && !header->is_system))
            continue;
        /* An old system header that grew is the toolkit's doing, unless a new one took it over. */
        struct growth *above = &growth[header->included_by];
        if (old && !heavy->items[header->included_by].is_system)
            continue;
        above->bytes += growth[i].bytes;
        if (!above->newcomer || growth[i].bytes > growth[above->newcomer - heavy->items].bytes)
            above->newcomer = header;
    }
    return growth;
}

/* Finds the project's header behind a change in a file. A cause's subject is NULL if there is none.
 */

/* The header that brings most of the new preprocessed text, if that is more than `least_bytes`. */
static struct cause header_changes_growth(const struct measurement *light,
                                          const struct measurement *heavy, bool heavy_is_newer,
                                          double least_bytes)
{
    if (details_amounts(light).text_bytes < 0)
        return (struct cause){0};
    struct include_tree tree = details_include_tree(heavy);
    const struct growth *growth = measure_growth(light, heavy, &tree);
    size_t worst = 0;
    double most = 0;
    for (size_t i = 0; i < tree.count; i++)
        if (!tree.items[i].is_system && (i || growth[i].newcomer) && growth[i].bytes > most)
            most = growth[worst = i].bytes;
    if (most <= least_bytes)
        return (struct cause){0};
    const struct inclusion *newcomer = growth[worst].newcomer;
    const char *name = name_of(&tree.items[worst]);
    const char *change = heavy_is_newer ? "grew" : "shrank";
    if (newcomer)
        change =
            text_format("%s includes %s", heavy_is_newer ? "now" : "no longer", name_of(newcomer));
    return (struct cause){CAUSE_HEADER, worst || !newcomer ? name : name_of(newcomer),
                          text_format("%s %s: %s %s preprocessed text", name, change,
                                      quantity_bytes(most), heavy_is_newer ? "more" : "less"),
                          0, 0};
}

static uint64_t key_in(const struct header *header, const struct measurement *unit)
{
    return header_key(header->path, includes_is_system(header->path, unit->settings->cuda_headers),
                      unit);
}

/* Compilers list headers as they read them, so this one is what brought those after it. */
static const char *first_only_in(const struct measurement *unit, const struct measurement *other)
{
    struct header_list own = details_headers(unit), others = details_headers(other);
    struct hash_map known = {0};
    FOR_EACH (header, &others)
        *hash_map_at(&known, key_in(header, other)) = 1;
    FOR_EACH (header, &own)
        if (header != own.items && !hash_map_get(&known, key_in(header, unit)))
            return includes_name(header->path,
                                 includes_is_system(header->path, unit->settings->cuda_headers));
    return NULL;
}

/* For a host file, whose headers have no sizes: "290 headers, from 195, and the first new one is
 * <regex>". NULL unless their number changed notably. */
static const char *header_changes_count(const struct measurement *before,
                                        const struct measurement *after)
{
    bool has_more = pair_header_growth(before, after) > 0;
    if (!has_more && pair_header_growth(after, before) <= 0)
        return NULL;
    const char *first = has_more ? first_only_in(after, before) : first_only_in(before, after);
    return first ? text_format("%.0f headers, from %.0f, and the first %s is %s",
                               details_amounts(after).headers, details_amounts(before).headers,
                               has_more ? "new one" : "to go", first)
                 : NULL;
}

/* The header that the file at `includer` is the first to bring, of those that `known` lacks. */
static const char *newcomer_of(const struct header_list *headers, size_t includer,
                               const struct hash_map *known, const struct measurement *unit)
{
    FOR_EACH (header, headers) {
        bool is_system = includes_is_system(header->path, unit->settings->cuda_headers);
        if (header->included_by == (int)includer &&
            !hash_map_get(known, header_key(header->path, is_system, unit)))
            return includes_name(header->path, is_system);
    }
    return NULL;
}

/* The headers that both compiles read, and whose contents differ. */
static struct cause header_changes_edits(const struct measurement *before,
                                         const struct measurement *after)
{
    if (before->header_set == after->header_set || !before->text_digest || !after->text_digest ||
        before->text_digest == after->text_digest)
        return (struct cause){0};
    struct header_list old = details_headers(before), new = details_headers(after);
    struct hash_map digests = {0};
    struct strings edited = {0};
    const char *newcomer = NULL;
    FOR_EACH (header, &old)
        *hash_map_at(&digests, key_in(header, before)) = header->digest | 1;
    FOR_EACH (header, &new) {
        size_t digest =
            header->digest ? hash_map_get(&digests, header_key(header->path, false, after)) : 0;
        if (!digest || digest == (header->digest | 1))
            continue;
        strings_add(&edited, path_shown(header->path));
        newcomer =
            newcomer ? newcomer : newcomer_of(&new, (size_t)(header - new.items), &digests, after);
    }
    return (struct cause){
        CAUSE_HEADER, edited.count ? strings_sample(&edited, NAMED_HEADERS) : NULL,
        newcomer ? text_format("was edited, and now includes %s", newcomer) : "was edited", 0, 0};
}

enum {
    DEVICE_PHASES = ON_DEVICE_CODE | ON_NVLINK,
    HOST_PHASES = ON_HOST_CODE | ON_LINK,
    FRONT_PHASES = ON_PREPROCESS | ON_CUDAFE | ON_CICC | ON_CC1PLUS | ON_OTHER
};

static const double heavy_header_share = 0.1;

/* `light` is whichever side was quicker. */
struct light_and_heavy {
    const struct pair *pair;
    const struct measurement *light, *heavy;
    bool is_slower;
};

struct suspect {
    struct cause cause;
    unsigned phases;
};

struct suspects {
    LIST_OF(struct suspect);
};

static void suspect(struct suspects *suspects, enum cause_kind kind, const char *subject,
                    const char *evidence, unsigned phases)
{
    if (subject)
        *LIST_ADD(suspects) = (struct suspect){{kind, subject, evidence, 0, 0}, phases};
}

static unsigned phases_of_flag(const char *flag)
{
    const char *effect = option_effect(flag);
    if (text_equal(flag, "-G"))
        return DEVICE_PHASES | ON_AS;
    if (text_among(flag, "-compress-mode=* -no-compress -Xfatbin=*"))
        return ON_FATBINARY;
    if ((effect && !text_among(effect, "ndebug host_opt host_debug")) ||
        text_among(flag, "-Xptxas=* -Xcicc=* -dlto -rdc=* -dc -fmad=* -ftz=* -prec-* "
                         "-extra-device-vectorization -split-compile*"))
        return DEVICE_PHASES;
    if (text_among(effect, "host_opt host_debug") ||
        text_among(flag, "-Xcompiler=-f* -Xcompiler=-m* -f* -m* -Xlinker=* -Wl,*"))
        return HOST_PHASES;
    return ON_ALL;
}

static struct strings acting_on(const struct strings *flags, unsigned phases)
{
    struct strings acting = {0};
    FOR_EACH (flag, flags)
        if (phases_of_flag(*flag) == phases)
            strings_add(&acting, *flag);
    return acting;
}

/* The suspect is the changed flags that act on exactly these phases. */
static void suspect_flags(struct suspects *suspects, const struct pair *pair, const char *evidence,
                          unsigned phases)
{
    struct strings added = acting_on(&pair->flags->added, phases),
                   removed = acting_on(&pair->flags->removed, phases);
    suspect(suspects, CAUSE_FLAG, strings_describe_change(&added, &removed), evidence, phases);
}

static void suspect_growth(struct suspects *suspects, const struct light_and_heavy *sides,
                           double least_bytes, unsigned phases)
{
    struct cause cause =
        header_changes_growth(sides->light, sides->heavy, sides->is_slower, least_bytes);
    suspect(suspects, cause.kind, cause.subject, cause.evidence, phases);
}

/* The family that is largest on the heavy side, against the light one. */
static struct family_change most_grown(const struct light_and_heavy *sides)
{
    struct family_changes changes =
        growth_of_families(&(struct pair_list){(struct pair *)sides->pair, 1, 0}, BY_ORIGIN);
    struct family_change change = changes.count
                                      ? changes.items[sides->is_slower ? 0 : changes.count - 1]
                                      : (struct family_change){0};
    return (change.after_bytes > change.before_bytes) == sides->is_slower
               ? change
               : (struct family_change){0};
}

static void suspect_instantiations(struct suspects *suspects, const struct light_and_heavy *sides,
                                   const struct family_change *grown)
{
    int64_t more = grown->after_instances - grown->before_instances;
    if ((text_ends(grown->name, "<...>") || grown->after_instances > 1 ||
         grown->before_instances > 1) &&
        !text_contains(grown->name, "EmptyKernel") && (sides->is_slower ? more > 0 : more < 0))
        suspect(suspects, CAUSE_INSTANTIATIONS, grown->shown,
                text_format("%lld instantiations, from %lld; %s of machine code, from %s",
                            (long long)grown->after_instances, (long long)grown->before_instances,
                            quantity_bytes((double)grown->after_bytes),
                            quantity_bytes((double)grown->before_bytes)),
                ON_ALL);
}

static double code_bytes(const struct measurement *unit)
{
    struct amounts amounts = details_amounts(unit);
    return unit->source ? amounts.device_code_bytes + fmax(amounts.host_code_bytes, 0)
                        : fmax((double)unit->output_bytes, 0);
}

static const char *code_sizes(const struct pair *pair)
{
    double before = code_bytes(pair->before), after = code_bytes(pair->after);
    return before == after
               ? "the same amount of code"
               : text_format("%s of code, from %s", quantity_bytes(after), quantity_bytes(before));
}

static struct suspects find_suspects(const struct light_and_heavy *sides)
{
    const struct pair *pair = sides->pair;
    const struct settings *a = pair->before->settings, *b = pair->after->settings;
    struct family_change grown = most_grown(sides);
    const char *sizes = grown.name && sides->is_slower
                            ? text_format("%s; %s", code_sizes(pair), growth_describe(&grown))
                            : code_sizes(pair);
    const char *headers = header_changes_count(pair->before, pair->after);
    sizes = headers ? text_format("%s; %s", headers, sizes) : sizes;
    struct cause edits = header_changes_edits(pair->before, pair->after);
    struct suspects suspects = {0};
    suspect_growth(&suspects, sides, heavy_header_share * details_amounts(sides->light).text_bytes,
                   FRONT_PHASES);
    suspect_flags(&suspects, pair, sizes, ON_FATBINARY);
    suspect_flags(&suspects, pair, sizes, DEVICE_PHASES | ON_AS);
    suspect_flags(&suspects, pair, sizes, DEVICE_PHASES);
    suspect_flags(&suspects, pair, sizes, HOST_PHASES);
    suspect(&suspects, CAUSE_HOST_COMPILER, text_transition(a->host_compiler, b->host_compiler),
            sizes, text_differs(a->toolkit_version, b->toolkit_version) ? HOST_PHASES : ON_ALL);
    suspect(&suspects, CAUSE_TOOLKIT, text_transition(a->toolkit_version, b->toolkit_version),
            sizes, ON_ALL);
    suspect_instantiations(&suspects, sides, &grown);
    if (!pair->has_idle_flags)
        suspect_flags(&suspects, pair, sizes, ON_ALL);
    suspect(&suspects, CAUSE_SOURCE,
            measurement_source_differs(pair->before, pair->after)
                ? measurement_name(pair_subject(pair))
                : NULL,
            text_format("was edited; %s", sizes), ON_ALL);
    suspect(&suspects, edits.kind, edits.subject,
            edits.subject ? text_format("%s; %s", edits.evidence, sizes) : NULL, ON_ALL);
    suspect_flags(&suspects, pair, sizes, ON_ALL);
    /* A flag that left the object as it was can still have cost time, as another standard does. */
    if (!pair->has_idle_flags && pair->flags != pair->all_flags)
        suspect(&suspects, CAUSE_FLAG,
                strings_describe_change(&pair->all_flags->added, &pair->all_flags->removed), sizes,
                ON_ALL);
    suspect_growth(&suspects, sides, 0, ON_ALL);
    suspect(&suspects, CAUSE_INPUTS,
            !pair->after->source && pair->before->output_bytes != pair->after->output_bytes
                ? measurement_name(pair_subject(pair))
                : NULL,
            sizes, ON_ALL);
    return suspects;
}

static bool has_arch(const struct recorded_steps *steps, const char *arch)
{
    FOR_EACH (step, steps)
        if (text_equal(step->arch, arch))
            return true;
    return false;
}

/* The CPU time of a phase. With `others`, it is only that for the architectures that those lack. */
static double phase_time(const struct recorded_steps *steps, enum phase phase,
                         const struct recorded_steps *others)
{
    double total = 0;
    FOR_EACH (step, steps)
        if (step->phase == phase && (!others || (step->arch && !has_arch(others, step->arch))))
            total += fmax(step->usage.cpu_s, 0);
    return total;
}

/* Another toolkit has another default architecture, which is no more work than the old one. */
static bool archs_count(const struct pair *pair)
{
    const struct settings *a = pair->before->settings, *b = pair->after->settings;
    return pair_arch_changes(pair) && (a->effective.archs.count != b->effective.archs.count ||
                                       !text_differs(a->toolkit_version, b->toolkit_version));
}

static struct cause *culprit(struct suspects *suspects, enum phase phase)
{
    /* One suspect can be listed twice, for different phases. */
    FOR_EACH (each, suspects)
        FOR_EACH (first, suspects)
            if (phase_is_in(phase, each->phases) &&
                text_equal(first->cause.subject, each->cause.subject))
                return &first->cause;
    return NULL;
}

static void admit_unknown(struct pair *pair)
{
    const struct measurement *a = pair->before, *b = pair->after;
    const char *changes = causes_summary(pair);
    const char *evidence = code_sizes(pair);
    if (changes)
        evidence = text_format("%s, but not in a way that is known to cost this time", changes);
    else if (b->source && (!a->input_digest || !b->input_digest))
        evidence = "no recorded input changed, but not all are recorded";
    *LIST_ADD(&pair->causes) =
        (struct cause){CAUSE_UNKNOWN, measurement_name(pair_subject(pair)), evidence,
                       .change_s = measurement_cpu_s(b) / pair->pace - measurement_cpu_s(a)};
}

void causes_find(struct pair *pair)
{
    const struct measurement *a = pair->before, *b = pair->after;
    bool is_slower = pair->direction > 0;
    struct suspects suspects = find_suspects(
        &(struct light_and_heavy){pair, is_slower ? a : b, is_slower ? b : a, is_slower});
    struct recorded_steps old = details_steps(a), new = details_steps(b);
    struct cause archs = {CAUSE_ARCHITECTURE, pair_arch_changes(pair),
                          .evidence = "cicc and ptxas run once for each"};
    for (enum phase phase = 0; phase <= PHASE_OTHER; phase++) {
        double change = phase_time(&new, phase, NULL) / pair->pace - phase_time(&old, phase, NULL);
        double exact = archs_count(pair) ? phase_time(&new, phase, &old) / pair->pace -
                                               phase_time(&old, phase, &new)
                                         : 0;
        struct cause *blamed = culprit(&suspects, phase);
        archs.change_s += exact;
        if (blamed)
            blamed->change_s += change - exact;
    }
    if (archs.change_s * pair->direction > 0)
        *LIST_ADD(&pair->causes) = archs;
    FOR_EACH (each, &suspects)
        if (each->cause.change_s * pair->direction > 0)
            *LIST_ADD(&pair->causes) = each->cause;
    if (pair->causes.count)
        return;
    admit_unknown(pair);
    if (new.count)
        return;
    /* Without steps there are no phases to go by. */
    struct cause likely = suspects.count ? suspects.items[0].cause : archs;
    likely.change_s = pair->causes.items[0].change_s;
    pair->causes.items[0] = likely.subject ? likely : pair->causes.items[0];
}

static double time_in(const struct recorded_steps *steps, unsigned phases)
{
    double total = 0;
    for (enum phase phase = 0; phase <= PHASE_OTHER; phase++)
        total += phase_is_in(phase, phases) ? phase_time(steps, phase, NULL) : 0;
    return total;
}

void causes_find_in_phases(struct pair *pair, double margin, const struct thresholds *thresholds)
{
    if ((!pair->flags->added.count && !pair->flags->removed.count) || pair_arch_changes(pair))
        return;
    struct suspects suspects =
        find_suspects(&(struct light_and_heavy){pair, pair->before, pair->after, true});
    struct recorded_steps old = details_steps(pair->before), new = details_steps(pair->after);
    unsigned untouched = ON_ALL;
    FOR_EACH (each, &suspects)
        untouched &= ~each->phases;
    if (time_in(&old, untouched) < thresholds->least_seconds || time_in(&new, untouched) <= 0)
        return;
    double pace = time_in(&new, untouched) / time_in(&old, untouched);
    unsigned unclaimed = ON_ALL;
    FOR_EACH (each, &suspects) {
        double before_s = time_in(&old, each->phases & unclaimed),
               after_s = time_in(&new, each->phases & unclaimed);
        unclaimed &= ~each->phases;
        each->cause.change_s = after_s / pace - before_s;
        /* A hiccup in another phase must not pass for a change in this one. */
        int direction = noise_direction(before_s, after_s / pace, margin, thresholds);
        if (direction &&
            direction == noise_direction(before_s, after_s / pair->pace, 0, thresholds))
            *LIST_ADD(&pair->causes) = each->cause;
    }
}

const char *causes_summary(const struct pair *pair)
{
    const struct measurement *a = target_product(&pair->old), *b = target_product(&pair->new);
    const char *toolkit =
        text_transition(a->settings->toolkit_version, b->settings->toolkit_version);
    const char *each[] = {strings_describe_change(&pair->flags->added, &pair->flags->removed),
                          toolkit ? text_format("CUDA %s", toolkit) : NULL, pair_arch_changes(pair),
                          measurement_source_differs(a, b) ? "source edited" : NULL};
    struct strings parts = {0};
    for (size_t i = 0; i < COUNT_OF(each); i++)
        if (each[i])
            strings_add(&parts, each[i]);
    if (parts.count)
        return strings_join(&parts, "; ");
    const char *header = header_changes_edits(a, b).subject;
    if (header)
        return text_format("%s edited", header);
    return details_amounts(a).text_bytes != details_amounts(b).text_bytes ? "a header changed"
                                                                          : NULL;
}
