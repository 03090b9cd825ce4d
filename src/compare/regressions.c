#include "compare/regressions.h"

#include "base/path.h"
#include "base/quantity.h"
#include "compare/growth.h"
#include "cuda/demangle.h"
#include "cuda/short_names.h"

#include <math.h>

static struct finding regression(enum finding_id id, bool fails, const char *message,
                                 const char *cost)
{
    return (struct finding){.id = id,
                            .severity = fails ? SEVERITY_ERROR : SEVERITY_NOTE,
                            .message = message,
                            .cost = cost,
                            .fix = "'nvcc-trace diff' with this baseline gives the details; "
                                   "'regressions' in the config sets the thresholds"};
}

static const char *describe_pace(double pace)
{
    long percent = lround(100 * fabs(pace - 1));
    return percent < 3 ? ""
                       : text_format(", on a machine that was %ld%% %s", percent,
                                     pace > 1 ? "slower" : "faster");
}

static void add_slower(struct inquiry *inquiry, const struct verdict *verdict,
                       const struct pair *pair)
{
    const struct cause *worst = pair->causes.items;
    FOR_EACH (cause, &pair->causes)
        worst = cause->change_s > worst->change_s ? cause : worst;
    if (pair->direction > 0 && worst)
        finding_add(
            inquiry,
            regression(FINDING_TIME_REGRESSION, !verdict->time_is_outweighed,
                       FILES " got slower to compile than in the baseline",
                       verdict->time_is_outweighed ? "little, against what the other files gained"
                                                   : "every later build takes longer"),
            finding_subject(pair_subject(pair)),
            text_format("%s of CPU time, from %s%s; %s: %s",
                        quantity_seconds(measurement_cpu_s(pair->after)),
                        quantity_seconds(measurement_cpu_s(pair->before)),
                        describe_pace(pair->pace), cause_name(worst->kind), worst->subject));
}

static void add_to_total(struct inquiry *inquiry, const struct verdict *verdict,
                         const struct pair *pair)
{
    const struct comparison *comparison = verdict->comparison;
    /* What adds under a tenth of the mean, such as the link of a new file, is not to blame. */
    if (verdict->total_grew &&
        10 * comparison_own_change_s(pair) * (double)verdict->adding > verdict->own_change_s)
        finding_add(inquiry,
                    regression(FINDING_TOTAL_TIME_REGRESSION, true,
                               text_format(FILES " added %s to a build of %s",
                                           quantity_seconds(verdict->own_change_s),
                                           quantity_seconds(comparison->sum_before.wall_s +
                                                            comparison->not_rebuilt_s)),
                               "every later build takes longer"),
                    finding_subject(pair_subject(pair)),
                    text_format(pair->before ? "%s more" : "is new, and adds %s",
                                quantity_seconds(comparison_own_change_s(pair))));
}

static void add_larger(struct inquiry *inquiry, const struct verdict *verdict,
                       const struct pair *pair)
{
    const struct measurement *made = pair->new.made;
    const char *why =
        growth_of_output(pair, &verdict->comparison->pairs, verdict->comparison->after);
    finding_add(inquiry,
                regression(FINDING_SIZE_REGRESSION,
                           verdict->comparison->thresholds->size_share >= 0,
                           "the output of " FILES " is larger than in the baseline",
                           "it takes longer to link, to ship and to load"),
                (struct subject){made->source, made->output, path_shown(made->output)},
                text_format("%s, from %s%s%s", quantity_bytes((double)made->output_bytes),
                            quantity_bytes((double)pair->old.made->output_bytes), why ? ": " : "",
                            text_or(why, "")));
}

static void add_for_file(struct inquiry *inquiry, const struct verdict *verdict,
                         const struct pair *pair)
{
    struct subject subject = finding_subject(pair_subject(pair));
    add_slower(inquiry, verdict, pair);
    add_to_total(inquiry, verdict, pair);
    if (pair->memory_grew)
        finding_add(inquiry,
                    regression(FINDING_MEMORY_REGRESSION, !verdict->memory_is_outweighed,
                               FILES " took more memory than in the baseline",
                               "fewer files can be compiled at once"),
                    subject,
                    text_format("%s, from %s",
                                quantity_bytes((double)pair->after->usage.peak_rss_bytes),
                                quantity_bytes((double)pair->before->usage.peak_rss_bytes)));
    if (verdict_is_unmeasured(pair))
        finding_add(
            inquiry,
            (struct finding){.id = FINDING_NOT_MEASURED,
                             .severity = SEVERITY_NOTE,
                             .message = "the compile time of " FILES " could not be compared",
                             .cost = "a slower compile there would pass unseen",
                             .fix = "keep the database along with the cache, and record one full "
                                    "build of the base branch"},
            subject, pair_why_unmeasured(pair));
    if (verdict_is_larger(verdict, pair))
        add_larger(inquiry, verdict, pair);
}

static void add_for_kernel(struct inquiry *inquiry, const struct verdict *verdict,
                           const struct kernel_change *change)
{
    struct subject subject = {change->after.source, change->after.output, NULL};
    const struct kernel *a = change->before.kernel, *b = change->after.kernel;
    if (!verdict_spills_more(verdict, change) && !verdict_has_more_registers(verdict, change))
        return;
    const char *name = short_name(change->after.name),
               *cause = change->cause ? text_format("; %s", change->cause) : "";
    if (verdict_spills_more(verdict, change))
        finding_add(inquiry,
                    regression(FINDING_SPILL_REGRESSION, true,
                               "kernels in " FILES " spill more than in the baseline",
                               "spilled values go to local memory and back"),
                    subject,
                    text_format("%s spills %s more on %s%s", name,
                                quantity_bytes((double)change->new_spill_bytes), b->arch, cause));
    if (verdict_has_more_registers(verdict, change))
        finding_add(inquiry,
                    regression(FINDING_REGISTER_REGRESSION,
                               verdict->comparison->thresholds->register_share >= 0,
                               "kernels in " FILES " use more registers than in the baseline",
                               "fewer of their threads can run at once"),
                    subject,
                    text_format("%s has %lld on %s, from %lld%s", name, (long long)b->registers,
                                b->arch, (long long)a->registers, cause));
}

static int largest_change_first(const void *left, const void *right)
{
    const struct pair *a = *(const struct pair *const *)left,
                      *b = *(const struct pair *const *)right;
    int order = ORDER_OF(comparison_own_change_s(b), comparison_own_change_s(a));
    return order ? order : ORDER_OF(a, b);
}

void regressions_add(struct inquiry *inquiry, const struct verdict *verdict)
{
    struct {
        LIST_OF(const struct pair *);
    } pairs = {0};
    FOR_EACH (pair, &verdict->comparison->pairs)
        *LIST_ADD(&pairs) = pair;
    LIST_SORT(&pairs, largest_change_first);
    FOR_EACH (pair, &pairs)
        add_for_file(inquiry, verdict, *pair);
    FOR_EACH (change, &verdict->kernels)
        add_for_kernel(inquiry, verdict, change);
}
