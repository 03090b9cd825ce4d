#include "compare/verdict.h"

#include "base/path.h"
#include "base/quantity.h"
#include "base/statistics.h"
#include "compare/growth.h"
#include "report/outcome.h"

#include <math.h>
#include <sys/param.h>

enum {
    NAMED_FILES = 3,
    USUAL_NEW_REGISTERS = 8,
    USUAL_NEW_BYTES = 1024 * 1024,
    LEAST_NEW_BYTES = 1024
};

/* These hold where the config sets no share. A project must be free to add an ordinary file. */
static const double usual_share = 0.25, usual_total_s = 3, usual_new_files = 2;
static const double trifle_share = 0.25, own_share = 0.1;

bool verdict_spills_more(const struct verdict *verdict, const struct kernel_change *change)
{
    return (double)change->new_spill_bytes > verdict->comparison->thresholds->spill_bytes;
}

static bool grew_past(int64_t before, int64_t after, double set_share, int64_t usual_least,
                      int64_t least)
{
    return before > 0 && after - before >= (set_share >= 0 ? least : usual_least) &&
           (double)(after - before) > (set_share >= 0 ? set_share : usual_share) * (double)before;
}

bool verdict_has_more_registers(const struct verdict *verdict, const struct kernel_change *change)
{
    return grew_past(change->before.kernel->registers, change->after.kernel->registers,
                     verdict->comparison->thresholds->register_share, USUAL_NEW_REGISTERS, 1);
}

bool verdict_is_larger(const struct verdict *verdict, const struct pair *pair)
{
    return pair->old.made && pair->new.made == pair->new.latest &&
           pair->new.made &&grew_past(pair->old.made->output_bytes, pair->new.made->output_bytes,
                                      verdict->comparison->thresholds->size_share, USUAL_NEW_BYTES,
                                      LEAST_NEW_BYTES);
}

bool verdict_is_unmeasured(const struct pair *pair)
{
    return (pair->kind == PAIR_UNMEASURED || pair->kind == PAIR_ONLY_AFTER) &&
           pair->new.latest->outcome != UNIT_FAILED;
}

static void add_cause(struct cause_list *causes, struct hash_map *places, struct cause cause)
{
    size_t *place = hash_map_at(places, hash_text(cause.kind, cause.subject));
    struct cause *sum = LIST_AT(causes, place);
    cause.change_s += sum->change_s;
    cause.sources = sum->sources + 1;
    cause.evidence = sum->sources ? sum->evidence : cause.evidence;
    *sum = cause;
}

static int largest_first(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;
    int order = ORDER_OF(fabs(b->change_s), fabs(a->change_s));
    return order ? order : text_order(a->subject, b->subject);
}

static double waiting_change(const struct comparison *comparison)
{
    const struct usage *a = &comparison->sum_before, *b = &comparison->sum_after;
    return MAX(b->wall_s - b->cpu_s, 0) - MAX(a->wall_s - a->cpu_s, 0);
}

static struct cause machine_cause(const struct comparison *comparison,
                                  const struct cause_list *others)
{
    double rest = comparison->sum_after.wall_s - comparison->sum_before.wall_s,
           waiting = waiting_change(comparison);
    FOR_EACH (cause, others)
        rest -= cause->change_s;
    bool hides_changes = false;
    FOR_EACH (pair, &comparison->pairs)
        hides_changes |= pair_is_within_noise(pair);
    const char *noise = hides_changes ? "noise, its speed, or changes too small to tell from those"
                                      : "noise, or its speed";
    return (struct cause){
        CAUSE_MACHINE, waiting * rest > rest * rest / 2 ? "waiting for a core or the disk" : noise,
        text_format("%s of waiting, and %s of CPU time without a known cause",
                    quantity_change(waiting), quantity_change(rest - waiting)),
        rest, UNKNOWN};
}

static struct cause_list list_causes(const struct comparison *comparison)
{
    struct cause_list causes = {0};
    struct hash_map places = {0};
    FOR_EACH (pair, &comparison->pairs) {
        if (pair->kind == PAIR_NEW)
            add_cause(&causes, &places,
                      (struct cause){CAUSE_NEW_FILE, measurement_name(pair_subject(pair)),
                                     "the baseline does not have it",
                                     .change_s = comparison_own_change_s(pair)});
        if (pair->kind == PAIR_REMOVED)
            add_cause(&causes, &places,
                      (struct cause){CAUSE_REMOVED_FILE, measurement_name(pair_subject(pair)),
                                     "it is no longer built",
                                     .change_s = comparison_own_change_s(pair)});
        double pace = pair->after ? measurement_wall_per_cpu(pair->after) : 1;
        FOR_EACH (each, &pair->causes) {
            struct cause cause = *each;
            cause.change_s *= pace;
            add_cause(&causes, &places, cause);
        }
    }
    LIST_SORT(&causes, largest_first);
    struct cause machine = machine_cause(comparison, &causes);
    *LIST_ADD(&causes) = machine;
    return causes;
}

static double whole_before_s(const struct comparison *comparison)
{
    return comparison->sum_before.wall_s + comparison->not_rebuilt_s;
}

static double usual_file_s(const struct scope *scope)
{
    struct samples times = {0};
    FOR_EACH (target, &scope->targets)
        if (target->latest->source && target->measured)
            *LIST_ADD(&times) = target->measured->usage.wall_s;
    return samples_range(&times).middle;
}

/* Files that are slower by themselves have their own finding, so by default they count no second
 * time. */
static bool total_grew(const struct verdict *verdict, double slower_s)
{
    const struct comparison *comparison = verdict->comparison;
    const struct thresholds *thresholds = comparison->thresholds;
    if (thresholds->total_time_share >= 0)
        return verdict->own_change_s >
               fmax(thresholds->least_seconds,
                    thresholds->total_time_share * whole_before_s(comparison));
    double change = verdict->own_change_s - slower_s;
    return change > fmax(fmax(usual_total_s, thresholds->least_seconds),
                         fmax(usual_share, thresholds->time_share) * whole_before_s(comparison)) &&
           change > usual_new_files * usual_file_s(comparison->before);
}

static bool is_past_thresholds(double change_s, const struct comparison *comparison)
{
    return change_s > fmax(comparison->thresholds->least_seconds,
                           comparison->thresholds->time_share * whole_before_s(comparison));
}

static bool raises_peak_memory(const struct comparison *comparison)
{
    int64_t peak = 0;
    FOR_EACH (target, &comparison->before->targets)
        peak = MAX(peak, target->measured ? target->measured->usage.peak_rss_bytes : 0);
    FOR_EACH (pair, &comparison->pairs)
        if (pair->memory_grew && pair->after->usage.peak_rss_bytes > peak)
            return true;
    return false;
}

static enum verdict_kind kind_of(const struct verdict *verdict);

struct verdict verdict_of(const struct comparison *comparison)
{
    struct verdict verdict = {.comparison = comparison,
                              .kernels = kernel_changes_find(&comparison->pairs),
                              .causes = list_causes(comparison),
                              .trouble = outcome_trouble(comparison->after->build)};
    double slower_s = 0;
    FOR_EACH (pair, &comparison->pairs) {
        verdict.slower += pair->direction > 0;
        verdict.faster += pair->direction < 0;
        verdict.more_memory += pair->memory_grew;
        verdict.larger += verdict_is_larger(&verdict, pair);
        verdict.unmeasured += verdict_is_unmeasured(pair);
        double own_s = comparison_own_change_s(pair);
        verdict.own_change_s += own_s;
        verdict.adding += own_s > 0;
        slower_s += pair->direction > 0 ? own_s : 0;
    }
    FOR_EACH (change, &verdict.kernels) {
        verdict.spilling += verdict_spills_more(&verdict, change);
        verdict.more_registers += verdict_has_more_registers(&verdict, change);
    }
    verdict.total_grew = total_grew(&verdict, slower_s);
    verdict.time_is_outweighed =
        verdict.slower && slower_s < trifle_share * (slower_s - verdict.own_change_s);
    verdict.memory_is_outweighed =
        is_past_thresholds(-verdict.own_change_s, comparison) && !raises_peak_memory(comparison);
    verdict.kind = kind_of(&verdict);
    return verdict;
}

static bool is_slower(const struct verdict *verdict)
{
    return (verdict->slower && !verdict->time_is_outweighed) || verdict->total_grew;
}

const char *verdict_name(enum verdict_kind kind)
{
    static const char *const names[] = {[VERDICT_FAILED] = "failed",
                                        [VERDICT_REGRESSION] = "regression",
                                        [VERDICT_IMPROVEMENT] = "improvement",
                                        [VERDICT_NOT_MEASURED] = "not-measured",
                                        [VERDICT_BUSY_MACHINE] = "busy-machine",
                                        [VERDICT_UNCHANGED] = "unchanged"};
    return names[kind];
}

static enum verdict_kind kind_of(const struct verdict *verdict)
{
    const struct comparison *comparison = verdict->comparison;
    const struct thresholds *thresholds = comparison->thresholds;
    if (verdict->trouble)
        return VERDICT_FAILED;
    if (is_slower(verdict) || verdict->spilling ||
        (verdict->more_memory && !verdict->memory_is_outweighed) ||
        (verdict->more_registers && thresholds->register_share >= 0) ||
        (verdict->larger && thresholds->size_share >= 0))
        return VERDICT_REGRESSION;
    /* Code that moved into a new file is no gain. */
    if (verdict->faster && !comparison->counts[PAIR_NEW]
            ? verdict->own_change_s < 0
            : is_past_thresholds(-verdict->own_change_s, comparison))
        return VERDICT_IMPROVEMENT;
    if (verdict->unmeasured && !comparison->counts[PAIR_TIMED])
        return VERDICT_NOT_MEASURED;
    return is_past_thresholds(comparison->sum_after.wall_s - comparison->sum_before.wall_s -
                                  fmax(verdict->own_change_s, 0),
                              comparison)
               ? VERDICT_BUSY_MACHINE
               : VERDICT_UNCHANGED;
}

static const char *describe_total(const struct comparison *comparison)
{
    double before = whole_before_s(comparison),
           after = comparison->sum_after.wall_s + comparison->not_rebuilt_s;
    if (!comparison->counts[PAIR_TIMED] && !comparison->counts[PAIR_NEW] &&
        !comparison->counts[PAIR_REMOVED])
        return comparison->counts[PAIR_UNMEASURED] + comparison->counts[PAIR_ONLY_AFTER]
                   ? "no compile time could be compared"
                   : "nothing was compiled since the baseline";
    return text_format("%s %s, from %s%s",
                       comparison->not_rebuilt ? "compiling everything takes" : "compiling took",
                       quantity_seconds(after), quantity_seconds(before),
                       before > 0 ? text_format(" (%+ld%%)", lround(100 * (after / before - 1)))
                                  : "");
}

/* Many files that come and go can outweigh any one cause. NULL if they come to less than `least_s`.
 */
static const char *describe_turnover(const struct cause_list *causes, int direction, double least_s)
{
    long long new = 0, removed = 0;
    double change_s = 0;
    FOR_EACH (cause, causes) {
        new += cause->kind == CAUSE_NEW_FILE;
        removed += cause->kind == CAUSE_REMOVED_FILE;
        if (cause->kind == CAUSE_NEW_FILE || cause->kind == CAUSE_REMOVED_FILE)
            change_s += cause->change_s;
    }
    if (change_s * direction <= least_s)
        return NULL;
    return text_format("; the largest cause is the set of files (%lld new, %lld removed, %s)", new,
                       removed, quantity_change(change_s));
}

/* "; the largest cause is ...", or "" if none acts in this direction. */
static const char *largest_cause(const struct cause_list *causes, int direction)
{
    FOR_EACH (cause, causes) {
        if (cause->change_s * direction <= 0 || cause->kind == CAUSE_MACHINE)
            continue;
        const char *turnover = describe_turnover(causes, direction, 2 * fabs(cause->change_s));
        if (turnover)
            return turnover;
        return text_format("; the largest cause is %s (%s, %s)",
                           text_replace(cause_name(cause->kind), "-file", " file"), cause->subject,
                           quantity_change(cause->change_s));
    }
    return "";
}

const struct pair *verdict_worst_pair(const struct verdict *verdict)
{
    const struct pair *worst = NULL;
    FOR_EACH (pair, &verdict->comparison->pairs)
        if (pair->direction > 0 &&
            (!worst || comparison_own_change_s(pair) > comparison_own_change_s(worst)))
            worst = pair;
    return worst;
}

static const char *describe_slower(const struct verdict *verdict)
{
    const struct pair *worst = verdict_worst_pair(verdict);
    if (!worst)
        return NULL;
    const char *name = measurement_name(pair_subject(worst)),
               *amount = quantity_seconds(comparison_own_change_s(worst));
    return verdict->slower == 1 ? text_format("%s got %s slower", name, amount)
                                : text_format("%s got slower, most of all %s (+%s)",
                                              quantity_of(verdict->slower, "file"), name, amount);
}

/* A binary says more than its objects do. */
static const char *describe_larger(const struct verdict *verdict)
{
    const struct pair *worst = NULL;
    int64_t most = 0;
    FOR_EACH (pair, &verdict->comparison->pairs)
        if (verdict_is_larger(verdict, pair) &&
            pair->new.made->output_bytes - pair->old.made->output_bytes > most) {
            most = pair->new.made->output_bytes - pair->old.made->output_bytes;
            worst = pair;
        }
    const char *why =
        worst ? growth_of_output(worst, &verdict->comparison->pairs, verdict->comparison->after)
              : NULL;
    return !worst ? NULL
                  : text_format("%s grew from %s to %s%s", path_shown(worst->new.made->output),
                                quantity_bytes((double)worst->old.made->output_bytes),
                                quantity_bytes((double)worst->new.made->output_bytes),
                                why ? text_format(" (%s)", why) : "");
}

static const char *describe_unmeasured(const struct verdict *verdict)
{
    struct strings names = {0};
    FOR_EACH (pair, &verdict->comparison->pairs)
        if (verdict_is_unmeasured(pair))
            strings_add(&names, measurement_name(pair_subject(pair)));
    return names.count ? text_format("not measured: %s", strings_sample(&names, NAMED_FILES))
                       : NULL;
}

static struct strings list_remarks(const struct verdict *verdict)
{
    const char *cause = verdict->spilling ? verdict->kernels.items[0].cause : NULL;
    const char *each[] = {
        describe_slower(verdict),
        verdict->spilling
            ? text_format("%s spill%s more%s", quantity_of(verdict->spilling, "kernel"),
                          verdict->spilling == 1 ? "s" : "",
                          cause ? text_format(" (%s)", cause) : "")
            : NULL,
        verdict->more_registers
            ? text_format("more registers for %s", quantity_of(verdict->more_registers, "kernel"))
            : NULL,
        verdict->more_memory
            ? text_format("more memory for %s", quantity_of(verdict->more_memory, "file"))
            : NULL,
        describe_larger(verdict),
        describe_unmeasured(verdict),
    };
    struct strings remarks = {0};
    for (size_t i = 0; i < COUNT_OF(each); i++)
        if (each[i])
            strings_add(&remarks, each[i]);
    return remarks;
}

/* Without this, a cause that is larger than the total, or points the other way, reads as an error.
 */
static const char *describe_machine(const struct verdict *verdict)
{
    double change_s = verdict->causes.items[verdict->causes.count - 1].change_s;
    return change_s * verdict->own_change_s < 0 &&
                   fabs(change_s) > trifle_share * fabs(verdict->own_change_s)
               ? text_format(" The machine was %s this time, which hides %s of the change.",
                             change_s > 0 ? "slower" : "faster", quantity_seconds(fabs(change_s)))
               : "";
}

/* The build may have grown too, by less than its thresholds. */
static const char *describe_busy(const struct verdict *verdict, const char *total)
{
    const struct comparison *comparison = verdict->comparison;
    double change_s = comparison->sum_after.wall_s - comparison->sum_before.wall_s;
    return text_format(
        "a %s machine: %s%s", waiting_change(comparison) > change_s / 2 ? "busy" : "busy or slower",
        total,
        verdict->own_change_s > fmax(comparison->thresholds->least_seconds, own_share * change_s)
            ? text_format("; the build itself added %s%s", quantity_seconds(verdict->own_change_s),
                          largest_cause(&verdict->causes, 1))
            : ", and no change in the build accounts for that");
}

const char *verdict_sentence(const struct verdict *verdict)
{
    const struct comparison *comparison = verdict->comparison;
    const char *total = describe_total(comparison);
    struct strings list = list_remarks(verdict);
    const char *remarks = strings_join(&list, "; "),
               *also = list.count ? text_format(" Also: %s.", remarks) : "";
    const char *part = verdict->unmeasured ? " in what was measured" : "";
    if (verdict->trouble)
        return text_format("%s, so its time is not compared.%s", verdict->trouble, also);
    if (is_slower(verdict))
        return text_format("Regression: %s%s%s%s.%s", total, largest_cause(&verdict->causes, 1),
                           list.count ? "; " : "", remarks, describe_machine(verdict));
    if (verdict->kind == VERDICT_REGRESSION)
        return text_format("Regression: %s; %s%s.", remarks, total,
                           verdict->faster ? largest_cause(&verdict->causes, -1) : "");
    if (verdict->kind == VERDICT_IMPROVEMENT)
        return text_format("Improvement in time: %s%s.%s%s", total,
                           largest_cause(&verdict->causes, -1), describe_machine(verdict), also);
    if (verdict->kind == VERDICT_NOT_MEASURED)
        return text_format("No verdict on time: %s; %s.", total, remarks);
    if (verdict->kind == VERDICT_UNCHANGED)
        return text_format("No regression%s: %s%s.%s", part, total,
                           comparison->counts[PAIR_NEW]
                               ? largest_cause(&verdict->causes, verdict->own_change_s < 0 ? -1 : 1)
                               : "",
                           also);
    return text_format("No regression%s, but %s.%s", part, describe_busy(verdict, total), also);
}

const char *verdict_baseline(const struct verdict *verdict)
{
    const struct comparison *comparison = verdict->comparison;
    return text_format("%s%s%s", comparison->before->description, comparison->reason ? ", " : "",
                       text_or(comparison->reason, ""));
}
