#include "compare/pair.h"

#include "base/arena.h"
#include "base/path.h"
#include "model/details.h"

#include <math.h>

#define ARCH_FLAGS "-arch=* -code=* -gencode=*"
/* These only name places or files, or are compared by their effect instead. */
#define UNCOMPARED_FLAGS                                                   \
    "-I* -isystem* -L* -odir=* -MD -MMD -MP -c -x=* -ccbin=* -Wl,-rpath* " \
    "-Wl,--dependency-file=* " ARCH_FLAGS

/* Fewer headers than this come and go with any edit. */
static const double least_growth_headers = 10;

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
            !(text_differs(root, other_root) &&
              has_flag(other, text_replace(flags->items[i].unmasked, root, other_root), i)))
            strings_add_once(&only, flag);
    }
    return only;
}

static const struct flag_changes no_changes;

static const struct flag_changes *flag_changes_of(const struct measurement *before,
                                                  const struct measurement *after,
                                                  const struct match_list *all)
{
    if (!before || !after || before->flag_set == after->flag_set)
        return &no_changes;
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
        return target_was_measured(&match->before) && target_is_measured(&match->after)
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
    struct pair pair = {
        .old = match->before, .new = match->after, .kind = kind_of(match), .pace = 1};
    pair.before = pair.kind == PAIR_TIMED || pair.kind == PAIR_REMOVED ? pair.old.measured : NULL;
    pair.after = pair.kind == PAIR_TIMED || pair.kind == PAIR_NEW ? pair.new.measured : NULL;
    pair.flags = pair.all_flags = flag_changes_of(pair.old.made, pair.new.made, all);
    if (pair.flags != &no_changes && measurement_same_result(pair.old.made, pair.new.made))
        pair.flags = &no_changes;
    pair.is_same_work = pair.kind == PAIR_TIMED && (pair.before->call_id == pair.after->call_id ||
                                                    measurement_same_work(pair.before, pair.after));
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

bool pair_is_within_noise(const struct pair *pair)
{
    return pair->kind == PAIR_TIMED && !pair->is_same_work && !pair->direction;
}

bool pair_is_renamed(const struct pair *pair)
{
    const struct measurement *a = pair->old.latest, *b = pair->new.latest;
    return a && b && a->source && b->source &&
           !text_equal(path_base(a->source), path_base(b->source));
}

bool pair_was_not_reached(const struct pair *pair, const struct recorded_build *baseline)
{
    return pair->kind == PAIR_TIMED &&
           text_differs(pair->old.latest->build->git_commit, baseline->git_commit) &&
           build_is_unfinished(baseline);
}

static bool held_other_file(const struct recorded_build *baseline, const char *path,
                            uint64_t digest)
{
    uint64_t then = digest ? build_file_digest(baseline, path) : 0;
    return then && then != digest;
}

static bool held_other_files(const struct recorded_build *baseline, const struct measurement *unit)
{
    const char *root = unit->build->root;
    struct header_list headers = details_headers(unit);
    FOR_EACH (header, &headers)
        if (path_is_under(header->path, root) &&
            held_other_file(baseline, path_relative(header->path, root), header->digest))
            return true;
    return held_other_file(baseline, unit->project_source, unit->source_digest);
}

/* Whether the files that the baseline did reach show the change of flags or tools that the pair
 * has. */
static bool had_new_settings(const struct scope *baseline, const struct pair *pair)
{
    const struct settings *old = pair->before->settings;
    FOR_EACH (target, &baseline->targets) {
        const struct measurement *unit = target->latest;
        if (unit->build != baseline->build || !text_equal(unit->language, pair->before->language))
            continue;
        bool has_them = text_differs(unit->settings->toolkit_version, old->toolkit_version) ||
                        text_differs(unit->settings->host_compiler, old->host_compiler);
        /* A call that failed early has its architectures only in its flags. */
        FOR_EACH (flag, details_flags(unit))
            has_them |= pair_arch_changes(pair) && text_among(flag->spelling, ARCH_FLAGS) &&
                        !has_flag(pair->before, flag->spelling, 0);
        FOR_EACH (flag, &pair->flags->added)
            has_them |= details_flag_named(unit, *flag) != NULL;
        FOR_EACH (flag, &pair->flags->removed)
            has_them |= !details_flag_named(unit, *flag);
        if (has_them)
            return true;
    }
    return false;
}

void pair_doubt_baseline(struct pair *pair, const struct scope *baseline)
{
    if (!pair_was_not_reached(pair, baseline->build) || pair->is_same_work)
        return;
    pair->is_stale = !baseline->build->files_id || !pair->before->source ||
                     pair->before->format == 1 ||
                     held_other_files(baseline->build,
                                      pair->old.made->header_set ? pair->old.made : pair->before) ||
                     had_new_settings(baseline, pair);
    if (!pair->is_stale)
        return;
    pair->kind = PAIR_UNMEASURED;
    pair->before = pair->after = NULL;
}

double pair_header_growth(const struct measurement *light, const struct measurement *heavy)
{
    struct amounts a = details_amounts(light);
    double more =
        a.text_bytes < 0 && a.headers >= 0 ? details_amounts(heavy).headers - a.headers : 0;
    return more >= least_growth_headers ? more / fmax(a.headers, 1) : 0;
}

const char *pair_why_unmeasured(const struct pair *pair)
{
    if (pair->is_stale)
        return text_format(
            "the baseline's build ended without it, and commits since %.7s may have changed it",
            pair->old.latest->build->git_commit);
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
