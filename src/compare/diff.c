#include "compare/diff.h"

#include "base/quantity.h"
#include "compare/circumstances.h"
#include "compare/run_times.h"
#include "compare/verdict.h"

#include <math.h>

enum { NAMED_FILES = 3, SHOWN_CAUSES = 6 };

static const double small_share = 0.02;

/* Slower kernels outweigh whatever the compile did. */
static const char *overall_verdict(const struct comparison *comparison,
                                   const struct run_comparison *runs)
{
    const char *compiling = verdict_word(comparison);
    if (runs->slower || runs->failed)
        return "regression";
    return runs->faster && !text_equal(compiling, "regression") ? "improvement" : compiling;
}

static void add_summary(struct document *document, const struct comparison *comparison,
                        const struct run_comparison *runs)
{
    const char *sentence = runs->sentence
                               ? text_format("At run time: %s At compile time: %s", runs->sentence,
                                             verdict_sentence(comparison))
                               : verdict_sentence(comparison);
    const struct usage *a = &comparison->total_before, *b = &comparison->total_after;
    struct table *summary = table_new(
        "verdict sentence before_build after_build compared only_before only_after before_s "
        "after_s change_s "
        "before_cpu_s after_cpu_s identical_kernels changed_kernels new_kernels gone_kernels");
    table_add(summary,
              VALUES(as_text(overall_verdict(comparison, runs)), as_text(sentence),
                     as_text(comparison->before->id), as_text(comparison->after->id),
                     as_count((int64_t)comparison->pairs.count),
                     as_count((int64_t)comparison->only_before.count),
                     as_count((int64_t)comparison->only_after.count), as_real(a->wall_s),
                     as_real(b->wall_s), as_change(b->wall_s - a->wall_s), as_real(a->cpu_s),
                     as_real(b->cpu_s), as_count((int64_t)comparison->identical_kernels),
                     as_count((int64_t)comparison->kernels->rows.count),
                     as_count((int64_t)comparison->new_kernels),
                     as_count((int64_t)comparison->gone_kernels)));
    document_add_object(document, "summary", summary);
    document_lead(document, "%s", sentence);
    document_say(document, "Before: %s. After: %s.", comparison->before->description,
                 comparison->after->description);
    if (comparison->only_before.count || comparison->only_after.count)
        document_say(document, "Compared on the %s that both built.",
                     quantity_of((long long)comparison->pairs.count, "file"));
    if (comparison->only_before.count)
        document_say(document, "Only before: %s.",
                     strings_sample(&comparison->only_before, NAMED_FILES));
    if (comparison->only_after.count)
        document_say(document, "Only after, taking %s: %s.",
                     quantity_seconds(comparison->only_after_s),
                     strings_sample(&comparison->only_after, NAMED_FILES));
    if (comparison->before->cached || comparison->after->cached)
        document_say(document, "A file that came from a cache counts with its last real compile.");
}

static void add_causes(struct document *document, const struct comparison *comparison)
{
    struct table *causes = verdict_causes(comparison);
    document_add_table(document, "causes", causes, NULL);
    if (text_equal(verdict_word(comparison), "unchanged"))
        return;
    document_lead(document, "Likely causes, with estimated shares:");
    FOR_EACH_ROW (row, causes) {
        long long sources = table_cell(causes, row, "sources")->integer;
        bool matters = fabs(table_number(causes, row, "change_s")) >=
                       small_share * fabs(table_number(causes, 0, "change_s"));
        if ((row < SHOWN_CAUSES && matters) || !sources)
            document_say(document, "%s %s: %s%s; %s%s",
                         quantity_change(table_number(causes, row, "change_s")),
                         table_text(causes, row, "kind"), table_text(causes, row, "subject"),
                         sources > 1 ? text_format(", in %lld files", sources) : "",
                         sources > 1 ? "for one, " : "", table_text(causes, row, "evidence"));
    }
}

static void add_row(struct table *table, const char *name, double before, double after)
{
    table_add(table,
              VALUES(as_text(name), as_real(before), as_real(after), as_change(after - before)));
}

/* People get the large rows and the others in one, so that the column still adds up. */
static struct table *abridged(const struct table *all, size_t limit, double least_s)
{
    struct table *table = table_new(strings_join(&all->keys, " "));
    double before = 0, after = 0;
    FOR_EACH_ROW (row, all) {
        if (table->rows.count < limit &&
            table_number(all, row, "before_s") + table_number(all, row, "after_s") >= least_s) {
            table_add(table, (struct values){all->rows.items[row], all->keys.count});
            continue;
        }
        before += table_number(all, row, "before_s");
        after += table_number(all, row, "after_s");
    }
    if (table->rows.count < all->rows.count)
        add_row(table, text_format("(%zu more)", all->rows.count - table->rows.count), before,
                after);
    return table;
}

static void add_phases(struct document *document, const struct comparison *comparison)
{
    struct table *phases = table_new("phase before_s after_s change_s");
    struct strings names = strings_split(PHASE_NAMES, " ");
    double rest_before = comparison->total_before.wall_s,
           rest_after = comparison->total_after.wall_s;
    FOR_EACH (name, &names) {
        double before = 0, after = 0;
        FOR_EACH (pair, &comparison->pairs) {
            /* Steps that ran side by side share the time that passed. */
            before +=
                shot_phase_total(pair->before, *name, "wall_s") /
                fmax(shot_phase_total(pair->before, NULL, "wall_s") / pair->before->usage.wall_s,
                     1);
            after +=
                shot_phase_total(pair->after, *name, "wall_s") /
                fmax(shot_phase_total(pair->after, NULL, "wall_s") / pair->after->usage.wall_s, 1);
        }
        bool is_last = text_equal(*name, "other");
        if (before > 0 || after > 0 || is_last)
            add_row(phases, *name, is_last ? fmax(rest_before, 0) : before,
                    is_last ? fmax(rest_after, 0) : after);
        rest_before -= before;
        rest_after -= after;
    }
    table_sort(phases, "change_s");
    document_add_table(document, "phases", phases, NULL);
    document_add_table(
        document, NULL,
        abridged(phases, SIZE_MAX,
                 small_share * (comparison->total_before.wall_s + comparison->total_after.wall_s)),
        "before_s=before,after_s=after,change_s=change,phase");
}

static void add_files(struct document *document, const struct comparison *comparison, int64_t limit)
{
    struct table *files = table_new("file before_s after_s change_s cpu_change_s verdict source "
                                    "output before_peak_rss_bytes after_peak_rss_bytes");
    FOR_EACH (pair, &comparison->pairs) {
        const struct usage *a = &pair->before->usage, *b = &pair->after->usage;
        const char *verdict = pair->direction > 0             ? "slower"
                              : pair->direction               ? "faster"
                              : pair->difference == SAME_WORK ? "same work"
                                                              : "within noise";
        table_add(
            files,
            VALUES(as_text(shot_name(pair->after)), as_real(a->wall_s), as_real(b->wall_s),
                   as_change(b->wall_s - a->wall_s), as_change(b->cpu_s - a->cpu_s),
                   as_text(pair->memory_grew ? text_format("%s, more memory", verdict) : verdict),
                   as_text(pair->after->source), as_text(pair->after->output),
                   as_count(a->peak_rss_bytes), as_count(b->peak_rss_bytes)));
    }
    table_sort(files, "change_s");
    document_add_table(document, "files", files, NULL);
    document_add_table(
        document, NULL, abridged(files, (size_t)limit, 0),
        "before_s=before,after_s=after,change_s=change,cpu_change_s=in CPU,file,verdict");
    document->main_table = files;
}

static struct value transition(const struct table *kernels, size_t row, const char *key)
{
    const struct value *a = table_cell(kernels, row, text_format("before_%s", key)),
                       *b = table_cell(kernels, row, text_format("after_%s", key));
    const char *before = a->type ? text_format("%.0f", a->real) : "?",
               *after = b->type ? text_format("%.0f", b->real) : "?";
    return as_text(text_equal(before, after) ? after : text_format("%s -> %s", before, after));
}

static void add_kernels(struct document *document, const struct comparison *comparison,
                        int64_t limit)
{
    const struct table *kernels = comparison->kernels, *first = table_head(kernels, (size_t)limit);
    struct table *shown = table_new("registers spills stack code arch kernel");
    FOR_EACH_ROW (row, first)
        table_add(shown,
                  VALUES(transition(kernels, row, "registers"),
                         transition(kernels, row, "spill_store_bytes"),
                         transition(kernels, row, "stack_bytes"),
                         transition(kernels, row, "code_bytes"), *table_cell(kernels, row, "arch"),
                         *table_cell(kernels, row, "kernel")));
    if (kernels->rows.count + comparison->identical_kernels + comparison->new_kernels +
        comparison->gone_kernels)
        document_say(document,
                     "Kernels, counted for each architecture: %zu with identical code, %zu "
                     "changed, %zu new, %zu gone.",
                     comparison->identical_kernels, kernels->rows.count, comparison->new_kernels,
                     comparison->gone_kernels);
    document_add_table(document, "kernels", kernels, NULL);
    document_add_table(
        document, NULL, shown,
        "registers,spills=spill bytes,stack=stack bytes,code=code bytes,arch,kernel");
}

void diff_report(struct document *document, const struct comparison *comparison, int64_t limit)
{
    struct table *differences = circumstances_compare(comparison);
    struct run_comparison runs =
        run_times_compare(comparison->before, comparison->after, differences);
    add_summary(document, comparison, &runs);
    document_add_table(document, "differences", differences, "what=differs,before,after");
    run_times_report(document, &runs);
    add_causes(document, comparison);
    add_phases(document, comparison);
    add_files(document, comparison, limit);
    add_kernels(document, comparison, limit);
}
