#include "analyze/times.h"

#include "analyze/labels.h"
#include "analyze/times.sql.h"
#include "base/quantity.h"
#include "cuda/phase.h"

#include <sys/param.h>

enum { HEADLINE_PHASES = 4, SHOWN_PHASES = 3, LONGEST_BEFORE_A_PHASE = 72 };

/* Steps that took this much longer than their unit ran side by side. */
static const double parallel_ratio = 1.05;

static const char *key_of(const char *sort)
{
    if (text_among(sort, "total cpu memory"))
        return text_equal(sort, "total") ? "wall_s"
               : text_equal(sort, "cpu") ? "cpu_s"
                                         : "peak_rss_bytes";
    return phase_column(sort);
}

/* `pattern` once for each phase, with its name for PHASE and its column for KEY. */
static const char *for_each_phase(const char *pattern)
{
    struct strings names = strings_split(PHASE_NAMES, " "), terms = {0};
    FOR_EACH (name, &names)
        strings_add(&terms,
                    text_replace(text_replace(pattern, "PHASE", *name), "KEY", key_of(*name)));
    return strings_join(&terms, ", ");
}

static struct table *query(struct db *db, const char *sql, const char *sort, int64_t limit)
{
    bool by_phase = text_among(sort, PHASE_NAMES);
    sql = text_replace(sql, "$phases",
                       for_each_phase("sum(CASE phase WHEN 'PHASE' THEN step.wall_s END) AS KEY"));
    sql = text_replace(sql, "$phase_keys", for_each_phase("KEY"));
    sql = text_replace(sql, "$phase_sums", for_each_phase("sum(KEY) AS KEY"));
    sql = text_replace(sql, "$unit_order", by_phase ? "wall_s" : key_of(sort));
    struct value rows = as_limit(limit);
    return db_query(db, text_replace(sql, "$order", key_of(sort)),
                    VALUES(rows, by_phase ? as_limit(UNKNOWN) : rows));
}

struct times times_read(struct db *db, const struct scope *scope)
{
    return (struct times){
        db_query(db, sql_summary, VALUES(as_text(scope->build_id), as_text(scope->description))),
        query(db, sql_phase_totals, "total", UNKNOWN)};
}

const char *times_headline(const struct times *times)
{
    const struct table *summary = times->summary;
    struct buffer line = {0};
    long long links = table_cell(summary, 0, "links")->integer;
    buffer_add(&line, quantity_of(table_cell(summary, 0, "sources")->integer, "file"));
    if (links)
        buffer_format(&line, " and %s", quantity_of(links, "link"));
    if (table_cell(summary, 0, "wall_s")->type)
        buffer_format(&line, ", %s of compile time",
                      quantity_seconds(table_number(summary, 0, "wall_s")));
    else
        buffer_add(&line, ", with no real compile on record");
    if (table_text(summary, 0, "toolkit_version"))
        buffer_format(&line, ", CUDA %s", table_text(summary, 0, "toolkit_version"));
    for (size_t row = 0; row < MIN(times->phases->rows.count, HEADLINE_PHASES); row++)
        if (table_number(times->phases, row, "share") >= 0.01 && line.size < LONGEST_BEFORE_A_PHASE)
            buffer_format(&line, "%s%s %s", row ? ", " : ": ",
                          table_text(times->phases, row, "phase"),
                          quantity_percent(table_number(times->phases, row, "share")));
    return buffer_text(&line);
}

static const char *state_label(const struct table *files, size_t row)
{
    const char *state = table_text(files, row, "state"),
               *phase = table_text(files, row, "failed_phase");
    if (text_equal(state, "failed"))
        return phase ? text_format("FAILED in %s; ", phase) : "FAILED; ";
    return text_equal(state, "cached")   ? "cached; "
           : text_equal(state, "unseen") ? "maybe cached; "
                                         : "";
}

static struct table *rank_files(struct db *db, const struct ranking *ranking)
{
    struct table *files = query(db, sql_by_file, ranking->sort, ranking->limit);
    FOR_EACH_ROW (row, files) {
        const char *flags = label_of_flags(files, row), *state = state_label(files, row);
        *table_cell(files, row, "file") = as_text(label_of_target(
            db, table_text(files, row, "source"), table_text(files, row, "output")));
        *table_cell(files, row, "flags") =
            as_text(*flags ? text_format("%s%s", state, flags) : text_replace(state, "; ", ""));
    }
    return files;
}

struct table *times_rank(struct db *db, const struct ranking *ranking)
{
    if (text_equal(ranking->by, "file"))
        return rank_files(db, ranking);
    if (text_equal(ranking->by, "phase"))
        return table_head(query(db, sql_phase_totals, ranking->sort, UNKNOWN),
                          (size_t)ranking->limit);
    return query(db, text_equal(ranking->by, "dir") ? sql_by_dir : sql_by_arch, ranking->sort,
                 ranking->limit);
}

static bool has_parallel_steps(const struct table *table)
{
    FOR_EACH_ROW (row, table)
        if (table_number(table, row, "steps_s") >
            parallel_ratio * table_number(table, row, "wall_s"))
            return true;
    return false;
}

static struct strings phases_to_show(const struct times *times, const char *sort)
{
    struct strings phases = {0};
    if (text_among(sort, PHASE_NAMES))
        strings_add(&phases, sort);
    FOR_EACH_ROW (row, times->phases)
        if (phases.count < SHOWN_PHASES &&
            !text_equal(table_text(times->phases, row, "phase"), "other"))
            strings_add_once(&phases, table_text(times->phases, row, "phase"));
    return phases;
}

/* People get the largest phases, and the others in one column. */
static void show_ranking(struct document *document, const struct table *ranked,
                         const struct ranking *ranking, const struct strings *phases)
{
    struct table *table = table_new(strings_join(&ranked->keys, " "));
    FOR_EACH (row, &ranked->rows)
        table_add(table, (struct values){*row, ranked->keys.count});
    table_add_column(table, "rest_s");
    struct buffer shown = {0};
    buffer_add(&shown, has_parallel_steps(table) ? "wall_s=wall,steps_s=summed" : "wall_s=total");
    buffer_add(&shown, text_equal(ranking->by, "file") ? "" : ",share");
    buffer_add(&shown, text_equal(ranking->sort, "cpu") ? ",cpu_s=cpu" : "");
    FOR_EACH (phase, phases)
        buffer_format(&shown, ",%s=%s", key_of(*phase), *phase);
    FOR_EACH_ROW (row, table) {
        double rest = MAX(table_number(table, row, "wall_s"), table_number(table, row, "steps_s"));
        FOR_EACH (phase, phases)
            rest -= table_number(table, row, key_of(*phase));
        *table_cell(table, row, "rest_s") =
            as_real(phases->count && rest >= 0.0005 ? rest : UNKNOWN);
    }
    buffer_format(&shown, ",rest_s=rest,peak_rss_bytes=memory,%s",
                  text_equal(ranking->by, "file") ? "file,flags"
                                                  : text_format("sources=files,%s", ranking->by));
    document_add_table(document, NULL, table, buffer_text(&shown));
}

static void explain_marks(struct document *document, const struct table *summary)
{
    static const struct {
        const char *key, *text;
    } marks[] = {
        {"failed", "failed in the newest try; each is shown at its last successful time, if any"},
        {"cached", "came from a cache; each is shown at the time of its last real compile, if any"},
        {"maybe_cached", "went through a cache that hides its work; each is shown at its slowest"},
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (table_cell(summary, 0, marks[i].key)->integer)
            document_say(document, "%s %s.",
                         quantity_of(table_cell(summary, 0, marks[i].key)->integer, "output"),
                         marks[i].text);
}

void times_report(struct document *document, struct db *db, const struct scope *scope,
                  const struct ranking *ranking)
{
    struct times times = times_read(db, scope);
    struct table *ranked = times_rank(db, ranking);
    bool by_file = text_equal(ranking->by, "file");
    if (scope->count)
        document_lead(document, "%s", times_headline(&times));
    document_add_object(document, "summary", times.summary);
    if (text_equal(ranking->by, "phase")) {
        document_add_table(document, "phases", ranked,
                           "wall_s=total,share,cpu_s=cpu,peak_rss_bytes=memory,steps,phase");
    } else {
        struct strings phases = phases_to_show(&times, ranking->sort);
        document_add_table(document, text_format("%ss", ranking->by), ranked, NULL);
        document_add_table(document, "phases", times.phases, NULL);
        show_ranking(document, ranked, ranking, &phases);
        if (has_parallel_steps(ranked))
            document_say(document, "Steps ran side by side (--threads): 'wall' is the time that "
                                   "passed; 'summed' and the phases add the steps up.");
    }
    if (by_file && (int64_t)ranked->rows.count < scope->count)
        document_say(document, "%lld more not shown; --slowest N shows more.",
                     (long long)(scope->count - (int64_t)ranked->rows.count));
    explain_marks(document, times.summary);
}
