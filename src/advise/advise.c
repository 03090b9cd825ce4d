#include "advise/advise.h"

#include "advise/advice.h"
#include "advise/listing.h"
#include "advise/verify.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/quantity.h"

#include <math.h>
#include <sys/param.h>

/* Past this, a reader should not trust the estimates without being told. */
static const double tolerable_error = 0.1;

static size_t count_tasks(const struct schedule *schedule, bool inferred)
{
    size_t count = 0;
    FOR_EACH (task, &schedule->tasks)
        count += inferred ? task->is_inferred : !task->is_untraced;
    return count;
}

static void add_doubts(struct document *document, const struct schedule *schedule,
                       struct estimate replay)
{
    size_t inferred = count_tasks(schedule, true);
    document_say(document,
                 "Each saving is an estimate for one change alone. Replayed as it ran, the build "
                 "takes %s (%+.0f%%).",
                 quantity_seconds(replay.wall_s), 100 * (replay.wall_s / schedule->wall_s - 1));
    if (schedule->waited_s > tolerable_error * schedule->wall_s)
        document_say(document, "It ran under the memory guard, which the replay leaves out.");
    else if (fabs(replay.wall_s / schedule->wall_s - 1) > tolerable_error && schedule->wall_s > 1)
        document_say(document,
                     "That is far off, so trust the order of the advice more than its figures.");
    if (schedule->jobs == 1 && count_tasks(schedule, false) > 1)
        document_say(document, "It ran one call at a time, so only what links wait for is known; "
                               "that the compiles can run side by side is inferred.");
    else if (inferred)
        document_say(document,
                     "What links wait for is known. %s where later calls wait for earlier ones %s "
                     "inferred from idle job slots.",
                     quantity_of((long long)inferred, "other point"), inferred == 1 ? "is" : "are");
    if (schedule->was_crowded)
        document_say(document, "The machine was busy with other work, which the estimates include; "
                               "its cores were not idle.");
    if (schedule->build->outcome >= BUILD_FAILED)
        document_say(document, "The build did not succeed, so it may lack its later calls.");
    if (schedule->machines > 1)
        document_say(document, "Of its %d jobs or machines, this is the one that did the most.",
                     schedule->machines);
}

/* What the build needs to finish at all comes first, and then the largest saving. */
static int best_first(const void *left, const void *right)
{
    const struct advice *a = left, *b = right;
    int order = ORDER_OF(b->is_needed, a->is_needed);
    order = order ? order : ORDER_OF(a->estimate.wall_s, b->estimate.wall_s);
    return order ? order : text_order(a->title, b->title);
}

static void find_advice(struct advisor *advisor)
{
    advise_parallelism(advisor);
    advise_on_critical_path(advisor);
    advise_on_splitting(advisor);
    advise_on_architectures(advisor);
    advise_on_shared_ptx(advisor);
    advise_on_host_code(advisor);
    advise_on_repeated_work(advisor);
    advise_on_includes(advisor);
    advise_on_unity(advisor);
    advise_on_precompiling(advisor);
    advise_on_flags(advisor);
    advise_on_debug_flags(advisor);
    advise_on_template_values(advisor);
}

static void verify(struct advisor *advisor, const struct advise_request *request)
{
    double ends_by = clock_monotonic() + request->budget_s;
    advise_on_inlining(advisor, request->budget_s / 3, request->progress);
    LIST_SORT(&advisor->advice, best_first);
    verify_advice(advisor, ends_by, request->at_once, request->progress);
    FOR_EACH (advice, &advisor->advice)
        if (advice->needs_proof && !advice->is_measured && !advice->why_dropped)
            advice->why_dropped = "there was no time left to measure it";
}

static void say_what_is_unproven(struct document *document, const struct advisor *advisor)
{
    long long untried = 0;
    FOR_EACH (advice, &advisor->advice)
        untried += advice->probes.count && !advice->is_measured && !advice->why_dropped;
    if (untried && advisor->verifies)
        document_say(document,
                     "%s could not be tried: the time ran out, or the sources or tools are not "
                     "here. --budget gives more time.",
                     quantity_of(untried, "change"));
    if (!advisor->verifies && advisor->schedule->compiles.count &&
        file_exists(advice_source(advisor, 0)))
        document_next(document, "advise --verify",
                      "measured savings, and for a function or a loop to change");
}

static void add_summary(struct document *document, const struct advisor *advisor,
                        struct estimate replay)
{
    const struct schedule *schedule = advisor->schedule;
    const char *label = schedule->build->label;
    double idle_share =
        schedule->was_crowded
            ? UNKNOWN
            : MAX(0, 1 - advisor->now.cpu_s / (advisor->now.wall_s * advisor->setup.cores));
    document_lead(document, "Build %s took %s for %s, at -j%d on %s.",
                  label ? label : schedule->build->id, quantity_seconds(schedule->wall_s),
                  quantity_of((long long)count_tasks(schedule, false), "call"), schedule->jobs,
                  quantity_of(schedule->cores, "core"));
    document_say(document, "With %s and %s, -j%d%s takes about %s and %s%s.",
                 quantity_of(advisor->setup.cores, "core"), quantity_bytes(advisor->memory_bytes),
                 advisor->setup.jobs,
                 advisor->setup.threads ? text_format(" --threads=%d", advisor->setup.threads) : "",
                 quantity_seconds(advisor->now.wall_s), quantity_bytes(advisor->now.peak_bytes),
                 idle_share < 0 ? ""
                                : text_format(", and leaves the cores idle %s of the time",
                                              quantity_percent(idle_share)));
    struct table *summary = table_new("build_id recorded_s replayed_s cores memory_bytes jobs "
                                      "wall_s peak_bytes most_bytes idle_share inferred_waits");
    table_add(summary,
              VALUES(as_text(schedule->build->id), as_real(schedule->wall_s),
                     as_real(replay.wall_s), as_count(advisor->setup.cores),
                     as_count((int64_t)advisor->memory_bytes), as_count(advisor->setup.jobs),
                     as_real(advisor->now.wall_s), as_count((int64_t)advisor->now.peak_bytes),
                     as_count((int64_t)advisor->now.most_bytes), as_real(idle_share),
                     as_count((int64_t)count_tasks(schedule, true))));
    document_add_object(document, "summary", summary);
}

const char *advise_report(struct document *document, const struct schedule *schedule,
                          struct advise_request request)
{
    struct estimate replay =
        simulate(schedule, (struct resources){.cores = schedule->cores, .jobs = schedule->jobs});
    struct advisor advisor = {
        .consent = request.consent,
        .schedule = schedule,
        .memory_bytes = request.memory_bytes,
        .gpu_arch = request.gpu_arch,
        .verifies = request.budget_s > 0,
        .setup = {request.cores, request.jobs ? request.jobs : schedule->jobs, request.threads, 0}};
    advisor.now = simulate(schedule, advisor.setup);
    find_advice(&advisor);
    if (advisor.verifies)
        verify(&advisor, &request);
    LIST_SORT(&advisor.advice, best_first);
    add_summary(document, &advisor, replay);
    listing_report(document, &advisor, request.folder);
    FOR_EACH (part, &advisor.details)
        *LIST_ADD(document) = *part;
    add_doubts(document, schedule, replay);
    say_what_is_unproven(document, &advisor);
    listing_report_combinations(document, &advisor);
    return request.folder ? listing_write_files(&advisor, request.folder) : NULL;
}
