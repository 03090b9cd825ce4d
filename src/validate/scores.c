#include "validate/scores.h"

#include "base/arena.h"
#include "base/quantity.h"
#include "compare/run_times.h"
#include "validate/scores.sql.h"

/* Setups take turns, so their rounds show the noise. Still, less than this is of no interest. */
static const double least_share = 0.01;

/* What a row is about. */
struct score_subject {
    const struct workload *workload;
    size_t index;     /* of the workload in the plan */
    const char *name; /* of the measurement; NULL if the program has none */
    const char *baseline;
    const char *source, *second_source; /* whose compile the row shows; may be NULL */
};

static void set(struct scores *scores, const char *key, struct value value)
{
    *table_cell(scores->rows, scores->rows->rows.count - 1, key) = value;
}

static const char *kernel_name(const struct score_subject *entry)
{
    const char *workload = entry->workload->name;
    return entry->name ? text_format("%s %s", workload, entry->name) : workload;
}

static void set_change(struct scores *scores, const struct setup *setup,
                       const struct score_subject *entry, const char *prefix, struct change change)
{
    if (change.text)
        *LIST_ADD(scores) = (struct score_change){setup, prefix, kernel_name(entry), change};
    set(scores, text_format("%s_ratio", prefix), as_real(change.ratio));
    set(scores, text_format("%s_change", prefix), as_text(change.text));
    set(scores, text_format("%s_verdict", prefix),
        as_text(change.text ? change_word(change) : NULL));
}

static struct samples compile_times(const struct setup *setup, const struct score_subject *entry)
{
    struct samples times = {0};
    const char *second = entry->second_source ? setup_object(setup, entry->second_source) : NULL;
    struct table *rows =
        db_query(setup->db, sql_compile_times,
                 VALUES(named("output", as_text(setup_object(setup, entry->source))),
                        named("second", as_text(second))));
    FOR_EACH_ROW (row, rows)
        *LIST_ADD(&times) = table_number(rows, row, "cpu_s");
    return times;
}

static void score_compile(struct scores *scores, const struct setup *setup,
                          const struct score_subject *entry)
{
    struct samples times = compile_times(setup, entry);
    set(scores, "compile_cpu_s", as_real(samples_range(&times).middle));
    if (setup->base) {
        struct samples before = compile_times(setup->base, entry);
        set_change(scores, setup, entry, "compile", change_between(&before, &times, least_share));
    }
    /* Only the link settles the registers of separately compiled code. */
    const char *output = entry->second_source ? setup_program(setup, entry->workload)
                                              : setup_object(setup, entry->source);
    struct table *resources =
        db_query(setup->db, sql_resources, VALUES(named("output", as_text(output))));
    FOR_EACH (key, &resources->keys)
        set(scores, *key, *table_cell(resources, 0, *key));
}

/* NULL unless it was measured, and the program was right every time. */
static const struct run_time *find_time(const struct setup *setup,
                                        const struct score_subject *entry, const char *name)
{
    if (!setup || setup->fates[entry->index].run_error)
        return NULL;
    struct run_time_list times = timings_read(setup->db, setup->build_id);
    return timings_find(&times, entry->workload->name, name);
}

static const char *speed_text(double rate, const char *unit)
{
    return rate < 1e5 ? text_format("%.*f %s", rate < 100, rate, unit)
                      : text_format("%.3g %s", rate, unit);
}

static void score_run(struct scores *scores, const struct setup *setup,
                      const struct score_subject *entry)
{
    const struct fate *fate = &setup->fates[entry->index];
    const struct run_time *time = find_time(setup, entry, entry->name),
                          *before = find_time(setup->base, entry, entry->name),
                          *baseline = find_time(setup, entry, entry->baseline);
    const char *result = time ? "passed" : "skipped";
    if (fate->build_error || fate->run_error)
        result = fate->build_error ? "not built" : "failed";
    set(scores, "result", as_text(result));
    set(scores, "run", as_text(time ? run_time_text(time) : result));
    if (!time)
        return;
    double rate = samples_range(&time->rates).middle;
    set(scores, "run_s", as_real(samples_range(&time->seconds).middle));
    set(scores, "rate", as_real(rate));
    set(scores, "rate_unit", as_text(time->rate_unit));
    set(scores, "speed", as_text(speed_text(rate, time->rate_unit)));
    if (before)
        set_change(scores, setup, entry, "run",
                   change_between(&before->seconds, &time->seconds, least_share));
    if (baseline) {
        set(scores, "baseline", as_text(entry->baseline));
        set(scores, "baseline_share",
            as_real(samples_ratio(&time->seconds, &baseline->seconds).middle));
    }
}

static void add_rows(struct scores *scores, const struct setup_list *setups,
                     const struct score_subject *entry)
{
    const char *workload = entry->workload->name;
    FOR_EACH (setup, setups) {
        table_add(scores->rows, VALUES(as_text(kernel_name(entry)), as_text(setup->label),
                                       as_text(workload), as_text(entry->name)));
        if (entry->source && !setup->fates[entry->index].build_error)
            score_compile(scores, setup, entry);
        score_run(scores, setup, entry);
    }
}

/* A setup may lack some measurements, such as cuBLAS's. */
static const struct table *fullest_results(const struct setup_list *setups, size_t index)
{
    const struct table *fullest = table_new("");
    FOR_EACH (setup, setups) {
        const struct table *results = setup->fates[index].results;
        fullest = results && results->rows.count > fullest->rows.count ? results : fullest;
    }
    return fullest;
}

struct scores *scores_collect(const struct validation *plan, const struct setup_list *setups)
{
    struct scores *scores = arena_alloc(sizeof *scores);
    scores->rows = table_new(
        "kernel build workload name result compile_cpu_s compile_ratio compile_verdict registers "
        "spill_store_bytes stack_bytes run_s run_ratio run_verdict rate rate_unit baseline "
        "baseline_share compile_change run run_change speed");
    for (size_t index = 0; index < plan->workloads.count; index++) {
        const struct workload *workload = &plan->workloads.items[index];
        const struct table *results = fullest_results(setups, index);
        for (size_t row = 0; !row || row < results->rows.count; row++) {
            struct score_subject entry = {.workload = workload,
                                          .index = index,
                                          .name = table_text(results, row, "name"),
                                          .baseline = table_text(results, row, "baseline")};
            if (!row) {
                entry.source = workload_source(workload);
                entry.second_source = workload->linked_source;
            } else if (table_number(results, row, "is_baseline")) {
                entry.source = workload->baseline_source;
            }
            add_rows(scores, setups, &entry);
        }
    }
    return scores;
}

/* "2 runs slower (at worst sgemm tiled, +12%), 1 faster and 5 within noise" */
static const char *tally(const struct scores *scores, const struct setup *setup, const char *prefix)
{
    long long slower = 0, faster = 0, same = 0;
    const char *worst = "";
    double worst_ratio = 0;
    FOR_EACH (score, scores) {
        if (score->setup != setup || !text_equal(score->what, prefix))
            continue;
        struct change change = score->change;
        slower += change.direction > 0;
        faster += change.direction < 0;
        same += !change.direction;
        if (change.direction > 0 && change.ratio > worst_ratio) {
            worst_ratio = change.ratio;
            worst = text_format(" (at worst %s, %s)", score->kernel, change.text);
        }
    }
    if (!slower && !faster && !same)
        return text_format("no %s was compared", prefix);
    return text_format("%s slower%s, %lld faster and %lld within noise",
                       quantity_of(slower, prefix), worst, faster, same);
}

const char *scores_sum_up(const struct scores *scores, const struct setup *setup)
{
    return text_format("%s against %s: %s; %s.", setup->label, setup->base->label,
                       tally(scores, setup, "run"), tally(scores, setup, "compile"));
}
