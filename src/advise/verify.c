#include "advise/verify.h"

#include "advise/measured.h"
#include "base/arena.h"
#include "base/clock.h"

#include <math.h>
#include <sys/param.h>

enum { SAMPLED_PROBES = 3, MOST_SAMPLED = 6, MOST_ROUNDS = 4 };

/* The plan leaves room for compiles that take longer than they did in the build. */
static const double planned_share = 0.6;

struct planned_compile {
    struct attempt *attempt;
    const char *what;
    size_t unit;
    const struct variant *variant;
    double seconds;
};

struct verifier {
    struct advisor *advisor;
    struct attempt **baselines; /* for each compile; NULL until it is wanted */
    struct {
        LIST_OF(struct planned_compile);
    } planned;
    double ends_by, room_s;
    int at_once;
    progress_function *progress;
};

static double seconds_of(const struct verifier *verifier, size_t unit)
{
    return schedule_seconds(verifier->advisor->schedule, unit, ON_ALL);
}

static double cost_of(const struct verifier *verifier, const struct advice *advice,
                      const struct probe *probe, bool is_timed)
{
    double seconds = 0;
    FOR_EACH (unit, &probe->units)
        seconds += schedule_seconds(&advice->after, *unit, ON_ALL) +
                   (is_timed && !verifier->baselines[*unit] ? seconds_of(verifier, *unit) : 0);
    return seconds;
}

static struct attempt *plan(struct verifier *verifier, const char *what, size_t unit,
                            const struct variant *variant, double seconds)
{
    struct attempt *attempt = ARENA_NEW(struct attempt);
    *LIST_ADD(&verifier->planned) = (struct planned_compile){attempt, what, unit, variant, seconds};
    verifier->room_s -= seconds;
    return attempt;
}

static void plan_baselines(struct verifier *verifier, const struct probe *probe)
{
    static const struct variant as_recorded;
    FOR_EACH (unit, &probe->units)
        if (!verifier->baselines[*unit])
            verifier->baselines[*unit] =
                plan(verifier, "as it is", *unit, &as_recorded, seconds_of(verifier, *unit));
}

static void plan_trial(struct verifier *verifier, const struct advice *advice,
                       struct trial_list *trials, size_t index, bool is_timed)
{
    const struct probe *probe = &advice->probes.items[index];
    if (is_timed)
        plan_baselines(verifier, probe);
    *LIST_ADD(trials) =
        (struct trial){probe,
                       plan(verifier, advice->id, probe->units.items[0], &probe->variant,
                            cost_of(verifier, advice, probe, false)),
                       is_timed};
}

/* The probes that fit the time, by their saving, the largest first. */
static struct table *candidates(const struct verifier *verifier, const struct advice *advice,
                                double *whole_s)
{
    struct table *table = table_new("index saving_s");
    double longest_s = planned_share * (verifier->ends_by - clock_monotonic());
    FOR_EACH (probe, &advice->probes) {
        double saving_s = 0;
        FOR_EACH (unit, &probe->units)
            saving_s +=
                seconds_of(verifier, *unit) - schedule_seconds(&advice->after, *unit, ON_ALL);
        if (saving_s <= 0 || seconds_of(verifier, probe->units.items[0]) > longest_s)
            continue;
        table_add(table, VALUES(as_count(probe - advice->probes.items), as_real(saving_s)));
        *whole_s += saving_s;
    }
    table_sort(table, "saving_s");
    return table;
}

/* Each sample stands for an equal share of the saving. The middle ones come first. */
static void plan_sample(struct verifier *verifier, const struct advice *advice,
                        struct trial_list *trials, size_t round)
{
    static const double places[MOST_SAMPLED] = {0.5, 0.83, 0.17, 0.67, 0.33, 0.95};
    double whole_s = 0, sum = 0;
    struct table *table = candidates(verifier, advice, &whole_s);
    FOR_EACH_ROW (row, table) {
        size_t index = (size_t)table_number(table, row, "index");
        bool is_new = true;
        sum += table_number(table, row, "saving_s");
        FOR_EACH (trial, trials)
            is_new &= trial->probe != &advice->probes.items[index];
        if (sum >= places[round] * whole_s && is_new &&
            cost_of(verifier, advice, &advice->probes.items[index], true) <= verifier->room_s) {
            plan_trial(verifier, advice, trials, index, true);
            return;
        }
    }
}

static void plan_rest(struct verifier *verifier, const struct advice *advice,
                      struct trial_list *trials)
{
    FOR_EACH (probe, &advice->probes) {
        bool is_new = true;
        FOR_EACH (trial, trials)
            is_new &= trial->probe != probe;
        if (is_new && cost_of(verifier, advice, probe, false) <= verifier->room_s)
            plan_trial(verifier, advice, trials, (size_t)(probe - advice->probes.items), false);
    }
}

static int longest_first(const void *left, const void *right)
{
    return ORDER_OF(((const struct planned_compile *)right)->seconds,
                    ((const struct planned_compile *)left)->seconds);
}

static void run_planned(struct verifier *verifier)
{
    struct {
        LIST_OF(struct job);
    } jobs = {0};
    LIST_SORT(&verifier->planned, longest_first);
    FOR_EACH (planned, &verifier->planned) {
        struct replay replay;
        const struct measurement *unit = schedule_unit(verifier->advisor->schedule, planned->unit);
        const char *error = replay_prepare(&replay, unit, &verifier->advisor->consent);
        planned->attempt->result = (struct job_result){JOB_OUT_OF_TIME, 0, error};
        if (error)
            continue;
        struct job job = replay_job(&replay, planned->variant, planned->attempt);
        job.ends_by = verifier->ends_by;
        job.announcement = text_format("%s: %s", planned->what, measurement_name(unit));
        *LIST_ADD(&jobs) = job;
    }
    struct job_result *results = scratch_build_run_all(
        jobs.items, jobs.count, (size_t)verifier->at_once, verifier->progress);
    FOR_EACH (planned, &verifier->planned)
        if (planned->attempt->database)
            replay_finish(planned->attempt, *results++);
    verifier->planned.count = 0;
}

/* The file of a batch that the first error names, or else the last. */
static void drop_clashing(const struct advisor *advisor, struct probe *probe, const char *output)
{
    const char *complaint = scratch_build_complaint(&(struct job_result){.output = output});
    size_t culprit = probe->units.count - 1;
    for (size_t i = 0; i < probe->units.count; i++)
        culprit =
            text_contains(complaint, advice_source(advisor, probe->units.items[i])) ? i : culprit;
    struct indexes kept = {0};
    for (size_t i = 0; i < probe->units.count; i++)
        if (i != culprit)
            *LIST_ADD(&kept) = probe->units.items[i];
    probe->units = kept;
}

/* The batch that was to be timed may be among those left out. */
static void time_one_batch(struct verifier *verifier, struct trial_list *trials)
{
    FOR_EACH (trial, trials)
        if (trial->is_timed)
            return;
    struct trial *middle = &trials->items[trials->count / 2];
    middle->is_timed = true;
    plan_baselines(verifier, middle->probe);
    run_planned(verifier);
}

/* A batch that fails, or makes other code, loses a file and is tried again. One that was not shown
 * to be right in the end is left out. */
static void mend_batches(struct verifier *verifier, struct advice *advice,
                         struct trial_list *trials)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        FOR_EACH (trial, trials) {
            struct probe *probe = &advice->probes.items[trial->probe - advice->probes.items];
            if (probe->units.count < 2 || trial->attempt->result.status == JOB_OUT_OF_TIME ||
                measured_keeps_code(verifier->advisor, trial, verifier->baselines))
                continue;
            drop_clashing(verifier->advisor, probe, trial->attempt->result.output);
            probe->variant.source_text = unity_source(verifier->advisor, &probe->units);
            if (probe->units.count > 1)
                trial->attempt =
                    plan(verifier, "unity again", probe->units.items[0], &probe->variant, 0);
        }
        run_planned(verifier);
    }
    struct probe_list right = {0};
    struct trial_list kept = {0};
    FOR_EACH (trial, trials)
        if (trial->probe->units.count > 1 &&
            measured_keeps_code(verifier->advisor, trial, verifier->baselines)) {
            *LIST_ADD(&right) = *trial->probe;
            *LIST_ADD(&kept) = *trial;
        }
    if (!right.count)
        return;
    *trials = kept;
    time_one_batch(verifier, trials);
    advice->probes = right;
    unity_describe(verifier->advisor, advice);
}

void verify_advice(struct advisor *advisor, double ends_by, int at_once,
                   progress_function *progress)
{
    struct verifier verifier = {
        .advisor = advisor,
        .baselines = arena_alloc((advisor->schedule->compiles.count + 1) * sizeof(void *)),
        .ends_by = ends_by,
        .room_s = planned_share * (ends_by - clock_monotonic()) * at_once,
        .at_once = at_once,
        .progress = progress};
    struct trial_list *trials = arena_alloc((advisor->advice.count + 1) * sizeof *trials);
    for (size_t round = 0; round < (at_once > MOST_SAMPLED ? MOST_SAMPLED : SAMPLED_PROBES);
         round++)
        for (size_t i = 0; i < advisor->advice.count; i++) {
            plan_sample(&verifier, &advisor->advice.items[i], &trials[i], round);
            if (!round && trials[i].count && advisor->advice.items[i].must_try_all)
                plan_rest(&verifier, &advisor->advice.items[i], &trials[i]);
        }
    run_planned(&verifier);
    for (size_t i = 0; i < advisor->advice.count; i++) {
        struct advice *advice = &advisor->advice.items[i];
        if (text_equal(advice->id, "unity"))
            mend_batches(&verifier, advice, &trials[i]);
        measured_judge(advisor, advice, &trials[i], verifier.baselines);
    }
}
