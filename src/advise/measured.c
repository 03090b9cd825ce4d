#include "advise/measured.h"

#include "base/quantity.h"

#include <math.h>
#include <sys/param.h>

/* The sums over a sample, on one side. */
struct sample_side {
    double cpu_s, bytes, peak_bytes;
    int64_t registers, spill_bytes;
};

struct sample {
    struct sample_side before, after;
    double predicted_s, measured_s; /* the savings, in the seconds of the recorded build */
    long long files;
    bool is_identical;
};

static const struct attempt *good(const struct attempt *attempt)
{
    return attempt && !attempt->result.status ? attempt : NULL;
}

/* 0 for what has no machine code of its own. */
static uint64_t code_of(const struct rollup *kernel)
{
    return kernel->sums.digest ? hash_text(kernel->sums.digest, kernel->label.name) : 0;
}

/* A library's include can bring an empty kernel, which may go with it. */
bool measured_keeps_code(const struct advisor *advisor, const struct trial *trial,
                         struct attempt *const *baselines)
{
    struct hash_map before = {0}, after = {0};
    if (!good(trial->attempt))
        return false;
    FOR_EACH (kernel, trial->attempt->costs)
        if (code_of(*kernel))
            *hash_map_at(&after, code_of(*kernel)) = 1;
    FOR_EACH (unit, &trial->probe->units) {
        const struct rollup *old =
            good(baselines[*unit])
                ? baselines[*unit]->costs
                : costs_of(schedule_unit(advisor->schedule, *unit), GROUPED(BY_KERNEL));
        FOR_EACH (kernel, old) {
            if (!code_of(*kernel))
                continue;
            if (!text_contains((*kernel)->label.name, "EmptyKernel") &&
                !hash_map_get(&after, code_of(*kernel)))
                return false;
            *hash_map_at(&before, code_of(*kernel)) = 1;
        }
    }
    return after.count <= before.count;
}

static void add_attempt(struct sample_side *side, const struct attempt *attempt)
{
    side->cpu_s += attempt->usage.cpu_s;
    side->bytes += (double)attempt->output_bytes;
    side->peak_bytes = fmax(side->peak_bytes, (double)attempt->usage.peak_rss_bytes);
    FOR_EACH (kernel, &attempt->kernels) {
        side->registers = MAX(side->registers, kernel->registers);
        side->spill_bytes += MAX(kernel->spill_store_bytes, 0);
    }
}

/* CPU time is the steadier, but work that is spread over more cores shows only in wall time. */
static double time_in(const struct attempt *attempt, const struct advice *advice, unsigned phases)
{
    double seconds = 0;
    for (enum phase phase = 0; phase <= PHASE_OTHER; phase++) {
        struct usage usage = attempt->costs->phases->of[phase].usage;
        if (phase_is_in(phase, phases))
            seconds +=
                text_equal(advice->id, "split-compile") ? usage.wall_s : fmax(usage.cpu_s, 0);
    }
    return seconds;
}

static void add_trial(struct sample *sample, const struct advisor *advisor,
                      const struct advice *advice, const struct trial *trial,
                      struct attempt *const *baselines)
{
    unsigned phases = advice->phases ? advice->phases : ON_ALL;
    double before_s = 0, recorded_s = 0;
    FOR_EACH (unit, &trial->probe->units)
        if (!good(baselines[*unit]))
            return;
    FOR_EACH (unit, &trial->probe->units) {
        add_attempt(&sample->before, baselines[*unit]);
        before_s += time_in(baselines[*unit], advice, phases);
        recorded_s += schedule_seconds(advisor->schedule, *unit, phases);
        sample->predicted_s += schedule_seconds(advisor->schedule, *unit, phases) -
                               schedule_seconds(&advice->after, *unit, phases);
        sample->files++;
    }
    add_attempt(&sample->after, trial->attempt);
    sample->measured_s +=
        recorded_s * (1 - time_in(trial->attempt, advice, phases) / fmax(before_s, 1e-9));
}

/* Where a step takes on the work of others, as in a unity batch, that step bears the correction.
 * Otherwise each step that was shortened does. */
static void scale_saving(const struct schedule *before, struct schedule *after, double factor)
{
    double saved_s = 0, added_s = 0;
    for (size_t i = 0; i < before->steps.count; i++) {
        double change = before->steps.items[i].seconds - after->steps.items[i].seconds;
        saved_s += change;
        added_s += fmax(-change, 0);
    }
    bool has_moved = added_s > 0.05 * saved_s && factor < 1;
    for (size_t i = 0; i < before->steps.count; i++) {
        double old = before->steps.items[i].seconds, *now = &after->steps.items[i].seconds;
        if (!has_moved)
            *now = fmax(old - (*now < old ? factor : 1) * (old - *now), 0);
        else if (*now > old)
            *now += (1 - factor) * saved_s * (*now - old) / added_s;
    }
}

static const char *transition(const char *what, const char *before, const char *after)
{
    return text_equal(before, after) ? "" : text_format("; %s %s, from %s", what, after, before);
}

static const char *describe(const struct sample *sample, bool has_kernels)
{
    const struct sample_side *a = &sample->before, *b = &sample->after;
    const char *code =
        sample->is_identical
            ? (has_kernels ? "; every kernel identical" : "")
            : text_format("; other machine code%s%s",
                          transition("registers", text_format("%lld", (long long)a->registers),
                                     text_format("%lld", (long long)b->registers)),
                          transition("spills", quantity_bytes((double)a->spill_bytes),
                                     quantity_bytes((double)b->spill_bytes)));
    return text_format(
        "on %s: CPU time %s, from %s%s%s%s", quantity_of(sample->files, "file"),
        quantity_seconds(b->cpu_s), quantity_seconds(a->cpu_s),
        transition("memory", quantity_bytes(a->peak_bytes), quantity_bytes(b->peak_bytes)),
        transition("size", quantity_bytes(a->bytes), quantity_bytes(b->bytes)), code);
}

/* A file that fails as it is tells nothing of the change. */
static const char *first_failure(const struct advisor *advisor, const struct trial_list *trials,
                                 struct attempt *const *baselines)
{
    FOR_EACH (trial, trials) {
        const struct job_result *result = &trial->attempt->result;
        size_t unit = trial->probe->units.items[0];
        if (result->status && result->status != JOB_OUT_OF_TIME &&
            (!baselines[unit] || good(baselines[unit])))
            return text_format("%s does not compile: %s",
                               measurement_name(schedule_unit(advisor->schedule, unit)),
                               scratch_build_complaint(result));
    }
    return NULL;
}

void measured_judge(const struct advisor *advisor, struct advice *advice,
                    const struct trial_list *trials, struct attempt *const *baselines)
{
    struct sample sample = {.is_identical = true};
    advice->why_dropped = first_failure(advisor, trials, baselines);
    FOR_EACH (trial, trials) {
        if (good(trial->attempt) && trial->is_timed)
            add_trial(&sample, advisor, advice, trial, baselines);
        sample.is_identical &=
            !good(trial->attempt) || measured_keeps_code(advisor, trial, baselines);
    }
    if (advice->why_dropped || !sample.files || sample.predicted_s <= 0)
        return;
    scale_saving(advisor->schedule, &advice->after, sample.measured_s / sample.predicted_s);
    advice->estimate = simulate(&advice->after, advisor->setup);
    advice->is_measured = true;
    advice->identical = sample.is_identical;
    advice->group = advice->group == SAME_CODE && !sample.is_identical ? OTHER_CODE : advice->group;
    advice->cpu_share = sample.after.cpu_s / fmax(sample.before.cpu_s, 1e-9);
    advice->memory_share = sample.after.peak_bytes / fmax(sample.before.peak_bytes, 1);
    advice->size_share = sample.after.bytes / fmax(sample.before.bytes, 1);
    advice->measurement = describe(&sample, sample.before.registers > 0);
    if (!advice_is_worthwhile(advisor, advice))
        advice->why_dropped = text_format("it does not help enough, %s", advice->measurement);
}
