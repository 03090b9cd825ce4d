#include "model/sample.h"

#include "base/arena.h"
#include "base/path.h"
#include "base/secrets.h"
#include "model/details.h"
#include "model/pairing.h"
#include "model/sample.sql.h"

#include <string.h>
#include <sys/param.h>

#define FOLDER "folder="

enum { LEAST_VOLATILE_VALUES = 3, SHORT_COMMIT = 7 };

/* A matrix mostly varies its tools and folders, and a commit mostly a flag or two. */
static const double tool_weight = 3;

static struct sampled_unit read_unit(const struct measurement *unit)
{
    const struct settings *settings = unit->settings;
    struct sampled_unit sampled = {pairing_source_key(unit),
                                   measurement_target_key(unit),
                                   unit->source_digest,
                                   unit->language,
                                   settings->toolkit_version,
                                   settings->host_compiler,
                                   settings->archs,
                                   settings->label,
                                   {0}};
    const struct recorded_flags *flags = details_flags(unit);
    FOR_EACH (flag, flags)
        if (!strchr(flag->spelling, '/'))
            strings_add(&sampled.flags, unit->build->history->masks ? flag->spelling
                                                                    : secrets_mask(flag->spelling));
    if (unit->project_output)
        strings_add(&sampled.flags, text_format(FOLDER "%s", path_folder(unit->project_output)));
    return sampled;
}

struct sample_source {
    const struct recorded_build *build;
    const struct sample *given;
};

static void *read_sample(struct history *history, const void *about)
{
    (void)history;
    const struct sample_source *source = about;
    const struct recorded_build *build = source->build;
    if (source->given)
        return (void *)source->given;
    struct sample *sample = ARENA_NEW(struct sample);
    struct measurement_reader reader = measurement_select(
        build->history, sql_sample,
        VALUES(named("sample", as_text(build->sample)), named("build", as_text(build->id))));
    for (struct measurement unit; measurement_next(&reader, &unit);)
        *LIST_ADD(sample) = read_unit(&unit);
    return sample;
}

void sample_set(const struct recorded_build *build, const struct sample *sample)
{
    history_once(build->history, read_sample, (uintptr_t)build,
                 &(struct sample_source){build, sample});
}

const struct sample *sample_of(const struct recorded_build *build)
{
    return history_once(build->history, read_sample, (uintptr_t)build,
                        &(struct sample_source){build, NULL});
}

/* 0 for a flag that is no macro with a value. */
static uint64_t macro_key(const char *flag)
{
    const char *equals = text_among(flag, "-D* " FOLDER "*") ? strchr(flag, '=') : NULL;
    return equals ? hash_bytes(0, flag, (size_t)(equals - flag)) : 0;
}

struct macro_uses {
    struct hash_map first_build; /* of each value */
    struct hash_map last_build;  /* of each macro that got a new value */
    struct hash_map changes;     /* of each macro; SIZE_MAX once a value has come back */
};

static void count_use(struct macro_uses *uses, const struct recorded_build *build, const char *flag)
{
    const struct recorded_build *first = hash_map_find(&uses->first_build, hash_text(0, flag));
    size_t *changes = hash_map_at(&uses->changes, macro_key(flag));
    if (!first) {
        hash_map_put(&uses->first_build, hash_text(0, flag), build);
        *changes +=
            *changes != SIZE_MAX && hash_map_find(&uses->last_build, macro_key(flag)) != build;
        hash_map_put(&uses->last_build, macro_key(flag), build);
    } else if (first != build && !(text_equal(first->git_commit, build->git_commit) &&
                                   build_same_line(first, build))) {
        *changes = SIZE_MAX;
    }
}

void sample_find_volatile(struct history *history, const struct build_list *builds)
{
    struct macro_uses uses = {0};
    FOR_EACH (build, builds) {
        const struct sample *sample = sample_of(*build);
        FOR_EACH (unit, sample)
            FOR_EACH (flag, &unit->flags)
                if (macro_key(*flag))
                    count_use(&uses, *build, *flag);
    }
    history->volatile_macros = uses.changes;
}

bool sample_is_volatile(const struct recorded_build *build, const char *flag)
{
    uint64_t key = macro_key(flag);
    size_t changes = key ? hash_map_get(&build->history->volatile_macros, key) : 0;
    const char *commit = build->git_commit;
    return (changes >= LEAST_VOLATILE_VALUES && changes != SIZE_MAX) ||
           (key && commit && memmem(flag, strlen(flag), commit, strnlen(commit, SHORT_COMMIT)));
}

static double flags_only_in(const struct sampled_unit *unit, const struct recorded_build *build,
                            const struct sampled_unit *other, bool counts_folder)
{
    double distance = 0;
    for (size_t i = 0; i < unit->flags.count; i++) {
        const char *flag = unit->flags.items[i];
        if ((i < other->flags.count && text_equal(flag, other->flags.items[i])) ||
            strings_contain(&other->flags, flag) || sample_is_volatile(build, flag))
            continue;
        distance += !text_starts(flag, FOLDER) ? 1 : counts_folder ? tool_weight : 0;
    }
    return distance;
}

/* The folders of two different sources differ anyway, so there only the top one counts. */
static bool top_folders_differ(const struct sampled_unit *a, const struct sampled_unit *b,
                               const struct recorded_build *build)
{
    const char *first = a->flags.count ? a->flags.items[a->flags.count - 1] : "";
    const char *second = b->flags.count ? b->flags.items[b->flags.count - 1] : "";
    return strncmp(first, second, MAX(strcspn(first, "/"), strcspn(second, "/"))) != 0 &&
           !sample_is_volatile(build, first);
}

static const struct sampled_unit *counterpart(const struct sampled_unit *unit,
                                              const struct sample *other)
{
    const struct sampled_unit *best = NULL;
    int best_fit = 0;
    FOR_EACH (each, other) {
        int fit = each->target == unit->target   ? 3
                  : each->source == unit->source ? 2
                                                 : !text_order(each->language, unit->language);
        best = fit > best_fit ? each : best;
        best_fit = MAX(fit, best_fit);
    }
    return best;
}

struct sample_distance sample_compare(const struct recorded_build *build,
                                      const struct sample *other,
                                      const struct recorded_build *other_build)
{
    struct sample_distance result = {0};
    const struct sample *sample = sample_of(build);
    FOR_EACH (a, sample) {
        const struct sampled_unit *b = counterpart(a, other);
        if (!b) {
            result.distance += tool_weight;
            continue;
        }
        bool is_exact = a->source == b->source;
        double distance =
            flags_only_in(a, build, b, is_exact) + flags_only_in(b, other_build, a, is_exact) +
            tool_weight * (text_differs(a->toolkit, b->toolkit) + text_differs(a->archs, b->archs) +
                           text_differs(a->host_compiler, b->host_compiler) +
                           (!is_exact && top_folders_differ(a, b, build)));
        result.distance += distance;
        result.conflicts |= is_exact && distance > 0;
        result.shares_source |= is_exact;
        result.shares_target |= a->target == b->target;
    }
    return result;
}

const char *sample_describe(const struct recorded_build *build)
{
    const struct sample *sample = sample_of(build);
    const struct sampled_unit *chosen = sample->count ? sample->items : NULL;
    struct strings parts = {0};
    FOR_EACH (unit, sample)
        if (text_equal(unit->language, "cuda") || (unit->language && !chosen->language))
            chosen = unit;
    if (chosen && chosen->toolkit)
        strings_add(&parts, text_format("CUDA %s", chosen->toolkit));
    if (chosen && chosen->label && *chosen->label)
        strings_add(&parts, chosen->label);
    const char *folder = chosen && chosen->flags.count
                             ? text_after(chosen->flags.items[chosen->flags.count - 1], FOLDER)
                             : NULL;
    if (folder && *folder != '.')
        strings_add(&parts, text_format("in %.*s", (int)strcspn(folder + 1, "/") + 1, folder));
    return strings_join(&parts, ", ");
}
