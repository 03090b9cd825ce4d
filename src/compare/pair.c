#include "compare/pair.h"

#include "base/arena.h"
#include "model/details.h"
#include "model/sample.h"

#include <math.h>

/* These only name places or files, or are compared by their effect instead. */
#define UNCOMPARED_FLAGS                                                                  \
    "-I* -isystem* -L* -odir=* -MD -MMD -MP -c -x=* -ccbin=* -arch=* -code=* -gencode=* " \
    "-Wl,-rpath* -Wl,--dependency-file=*"

/* A macro's value counts through what it does to the text and the code. */
#define HARMLESS_FLAGS "-D* -U* -W* -Xcompiler=-W* -diag-* -w"

/* Less text or code than this takes no time to speak of, whatever share of a file's it is. */
static const double least_growth_bytes = 512, least_growth_headers = 10;

const char *cause_name(enum cause_kind kind)
{
    static const char *const names[] = {[CAUSE_UNKNOWN] = "unknown",
                                        [CAUSE_HEADER] = "header",
                                        [CAUSE_FLAG] = "flag",
                                        [CAUSE_HOST_COMPILER] = "host-compiler",
                                        [CAUSE_TOOLKIT] = "toolkit",
                                        [CAUSE_INSTANTIATIONS] = "instantiations",
                                        [CAUSE_SOURCE] = "source",
                                        [CAUSE_INPUTS] = "inputs",
                                        [CAUSE_ARCHITECTURE] = "architecture",
                                        [CAUSE_NEW_FILE] = "new-file",
                                        [CAUSE_REMOVED_FILE] = "removed-file",
                                        [CAUSE_MACHINE] = "machine"};
    return names[kind];
}

static bool has_flag(const struct measurement *unit, const char *spelling, size_t likely)
{
    const struct recorded_flags *flags = details_flags(unit);
    for (size_t i = 0; i < flags->count; i++) {
        const struct recorded_flag *flag = &flags->items[(likely + i) % flags->count];
        if (text_equal(flag->spelling, spelling) || text_equal(flag->unmasked, spelling))
            return true;
    }
    return false;
}

/* A flag that names the same place in another checkout is the same flag. */
static struct strings flags_only_in(const struct measurement *unit, const char *root,
                                    const struct measurement *other, const char *other_root)
{
    const struct recorded_flags *flags = details_flags(unit);
    struct strings only = {0};
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i].spelling;
        if (!has_flag(other, flag, i) && !text_among(flag, UNCOMPARED_FLAGS) &&
            !sample_is_volatile(unit->build, flag) &&
            !(text_differs(root, other_root) &&
              has_flag(other, text_replace(flags->items[i].unmasked, root, other_root), i)))
            strings_add_once(&only, flag);
    }
    return only;
}

static const struct flag_changes *flag_changes_of(const struct measurement *before,
                                                  const struct measurement *after,
                                                  const struct match_list *all)
{
    static const struct flag_changes none;
    if (!before || !after || before->flag_set == after->flag_set ||
        measurement_same_work(before, after))
        return &none;
    struct flag_changes *changes = ARENA_NEW(struct flag_changes);
    const char *from = all->moved_from ? all->moved_from : before->build->root,
               *to = all->moved_to ? all->moved_to : after->build->root;
    *changes = (struct flag_changes){flags_only_in(after, to, before, from),
                                     flags_only_in(before, from, after, to)};
    return changes;
}

static enum pair_kind kind_of(const struct match *match)
{
    switch (match->presence) {
    case IN_BOTH:
        return target_is_measured(&match->before) && target_is_measured(&match->after)
                   ? PAIR_TIMED
                   : PAIR_UNMEASURED;
    case IS_NEW:
        return target_is_measured(&match->after) ? PAIR_NEW : PAIR_UNMEASURED;
    case IS_REMOVED:
        return target_is_measured(&match->before) ? PAIR_REMOVED : PAIR_ONLY_BEFORE;
    default:
        return match->after.latest ? PAIR_ONLY_AFTER : PAIR_ONLY_BEFORE;
    }
}

struct pair pair_of(const struct match *match, const struct match_list *all)
{
    struct pair pair = {.old = match->before,
                        .new = match->after,
                        .kind = kind_of(match),
                        .difference = SLIGHT,
                        .pace = 1};
    pair.before = pair.kind == PAIR_TIMED || pair.kind == PAIR_REMOVED ? pair.old.measured : NULL;
    pair.after = pair.kind == PAIR_TIMED || pair.kind == PAIR_NEW ? pair.new.measured : NULL;
    pair.flags = flag_changes_of(pair.old.made, pair.new.made, all);
    if (pair.kind == PAIR_TIMED && (pair.before->call_id == pair.after->call_id ||
                                    measurement_same_work(pair.before, pair.after)))
        pair.difference = SAME_WORK;
    return pair;
}

const struct measurement *pair_subject(const struct pair *pair)
{
    return pair->new.latest ? pair->new.latest : pair->old.latest;
}

double pair_change_s(const struct pair *pair)
{
    return (pair->after ? pair->after->usage.wall_s : 0) -
           (pair->before ? pair->before->usage.wall_s : 0);
}

static uint64_t hash_options(uint64_t hash, const struct strings *flags)
{
    FOR_EACH (flag, flags)
        if (!text_among(*flag, HARMLESS_FLAGS))
            hash = hash_text(hash, *flag);
    return hash;
}

uint64_t pair_settings_change(const struct pair *pair)
{
    const struct settings *a = pair->before->settings, *b = pair->after->settings;
    bool tools_differ =
        a != b && (text_differs(a->toolkit_version, b->toolkit_version) ||
                   text_differs(a->host_compiler, b->host_compiler) ||
                   text_differs(a->label, b->label) || text_differs(a->archs, b->archs));
    return hash_options(hash_options(tools_differ, &pair->flags->added), &pair->flags->removed);
}

static double growth_past(double least, double light, double heavy)
{
    return light >= 0 && heavy - light >= least ? (heavy - light) / fmax(light, 1) : 0;
}

static double growth(double light, double heavy)
{
    return growth_past(least_growth_bytes, light, heavy);
}

double pair_header_growth(const struct measurement *light, const struct measurement *heavy)
{
    struct amounts a = details_amounts(light);
    return a.text_bytes < 0
               ? growth_past(least_growth_headers, a.headers, details_amounts(heavy).headers)
               : 0;
}

double pair_growth(const struct pair *pair, int direction)
{
    const struct measurement *light = direction > 0 ? pair->before : pair->after,
                             *heavy = direction > 0 ? pair->after : pair->before;
    if (!heavy->source)
        return growth((double)light->output_bytes, (double)heavy->output_bytes);
    struct amounts a = details_amounts(light), b = details_amounts(heavy);
    double text = fmax(growth(a.text_bytes, b.text_bytes), pair_header_growth(light, heavy));
    return fmax(fmax(text, growth(a.ptx_bytes, b.ptx_bytes)),
                fmax(growth(a.device_code_bytes, b.device_code_bytes),
                     growth(a.host_code_bytes, b.host_code_bytes)));
}

const char *pair_why_unmeasured(const struct pair *pair)
{
    if (pair->kind != PAIR_UNMEASURED && pair->kind != PAIR_ONLY_AFTER)
        return NULL;
    if (!target_is_measured(&pair->new))
        return target_why_unmeasured(&pair->new);
    return pair->old.latest ? text_format("in the baseline: %s", target_why_unmeasured(&pair->old))
                            : "the baseline has no compile of it";
}

const char *pair_arch_changes(const struct pair *pair)
{
    const struct settings *a = target_product(&pair->old)->settings,
                          *b = target_product(&pair->new)->settings;
    if (!text_differs(a->archs, b->archs))
        return NULL;
    struct strings added = strings_without(&b->effective.archs, &a->effective.archs),
                   removed = strings_without(&a->effective.archs, &b->effective.archs);
    return strings_describe_change(&added, &removed);
}
