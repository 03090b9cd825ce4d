#include "report/times.h"

#include "base/quantity.h"
#include "cuda/phase.h"
#include "model/details.h"
#include "model/members.h"
#include "report/labels.h"
#include "report/nested.h"

#include <sys/param.h>

enum { HEADLINE_PHASES = 4, SHOWN_PHASES = 3, LONGEST_BEFORE_A_PHASE = 72 };

struct times times_read(const struct scope *scope, struct grouping grouping)
{
    struct times times = {.scope = scope, .costs = costs_of_scope(scope, grouping)};
    FOR_EACH (target, &scope->targets) {
        const struct measurement *latest = target->latest, *unit = target_timed_record(target);
        times.sources += latest->source != NULL;
        times.links += !latest->source;
        times.failed += latest->outcome == UNIT_FAILED && !latest->interrupted;
        times.interrupted += latest->outcome == UNIT_FAILED && latest->interrupted;
        times.cached += latest->outcome == UNIT_CACHED;
        times.maybe_cached += latest->outcome == UNIT_UNSEEN;
        if (unit && unit->settings->toolkit_version)
            strings_add_once(&times.toolkits, unit->settings->toolkit_version);
    }
    return times;
}

static struct table *summary_of(const struct times *times)
{
    const struct recorded_build *build = times->scope->build;
    struct usage usage = rollup_usage(times->costs);
    return table_of(
        VALUES(named("sources", as_count(times->sources)), named("links", as_count(times->links)),
               named("wall_s", as_real(usage.wall_s)), named("cpu_s", as_real(usage.cpu_s)),
               named("peak_rss_bytes", as_count(usage.peak_rss_bytes)),
               named("toolkit_version",
                     as_text(times->toolkits.count ? strings_join(&times->toolkits, ", ") : NULL)),
               named("failed", as_count(times->failed)),
               named("interrupted", as_count(times->interrupted)),
               named("cached", as_count(times->cached)),
               named("maybe_cached", as_count(times->maybe_cached)),
               named("build_wall_s", as_real(build ? build->wall_s : UNKNOWN)),
               named("build_id", as_text(build ? build->id : NULL)),
               named("outcome", as_text(build_outcome_name(build))),
               named("covers", as_text(times->scope->description))));
}

/* Every rollup has the sums of each phase, so no step is read again. */
static struct largest_rows largest_phases(const struct times *times, enum measure sort,
                                          int64_t limit)
{
    struct rollup *phases = rollup_new(GROUPED(BY_PHASE));
    for (enum phase phase = 0; phase <= PHASE_OTHER; phase++)
        if (times->costs->phases->of[phase].count)
            rollup_add(phases, &(struct cost){.labels[BY_PHASE] = label_of(phase_name(phase)),
                                              .phase = phase,
                                              .sums.steps = times->costs->phases->of[phase]});
    return rollup_largest(phases, sort, limit);
}

static double share_of_steps(const struct times *times, const struct rollup *row)
{
    double total = times->costs->sums.steps.usage.wall_s;
    return total > 0 ? row->sums.steps.usage.wall_s / total : UNKNOWN;
}

static struct table *phases_table(const struct times *times, const struct largest_rows *phases)
{
    struct table *table = table_new("phase wall_s share cpu_s peak_rss_bytes steps");
    FOR_EACH (row, phases) {
        const struct tally *steps = &(*row)->sums.steps;
        table_add(table, VALUES(as_text((*row)->label.name), as_real(steps->usage.wall_s),
                                as_real(share_of_steps(times, *row)), as_real(steps->usage.cpu_s),
                                as_count(steps->usage.peak_rss_bytes), as_count(steps->count)));
    }
    return table;
}

const char *times_headline(const struct times *times)
{
    struct largest_rows phases = largest_phases(times, MEASURE_WALL, HEADLINE_PHASES);
    double wall_s = rollup_usage(times->costs).wall_s;
    struct buffer line = {0};
    buffer_add(&line, quantity_of(times->sources, "file"));
    if (times->links)
        buffer_format(&line, " and %s", quantity_of(times->links, "link"));
    if (wall_s >= 0)
        buffer_format(&line, ", %s of compile time", quantity_seconds(wall_s));
    else
        buffer_add(&line, ", with no real compile on record");
    if (times->toolkits.count)
        buffer_format(&line, ", CUDA %s", strings_join(&times->toolkits, ", "));
    FOR_EACH (row, &phases)
        if (share_of_steps(times, *row) >= 0.01 && line.size < LONGEST_BEFORE_A_PHASE)
            buffer_format(&line, "%s%s %s", row == phases.items ? ": " : ", ", (*row)->label.name,
                          quantity_percent(share_of_steps(times, *row)));
    return buffer_text(&line);
}

static void show_phase(enum phase phase, unsigned *shown, struct buffer *columns)
{
    if (phase_is_in(phase, *shown) || __builtin_popcount(*shown) == SHOWN_PHASES)
        return;
    *shown |= 1U << phase;
    buffer_format(columns, ",%s=%s", phase_table[phase].column, phase_name(phase));
}

/* People get the time of the largest phases, and that of the others in one column. */
static unsigned phases_to_show(const struct times *times, enum measure sort, struct buffer *columns)
{
    struct largest_rows by_time = largest_phases(times, MEASURE_WALL, UNKNOWN);
    unsigned shown = 0;
    if (sort >= MEASURE_PHASE)
        show_phase(sort - MEASURE_PHASE, &shown, columns);
    FOR_EACH (row, &by_time)
        if (costs_largest_phase(*row) != PHASE_OTHER)
            show_phase(costs_largest_phase(*row), &shown, columns);
    return shown;
}

/* `share` is left out for files, which are too many for it to say much. */
static void set_usage(struct table *table, const struct rollup *row, struct value share,
                      unsigned shown_phases)
{
    struct usage usage = rollup_usage(row);
    double rest_s = MAX(usage.wall_s, row->sums.steps.usage.wall_s);
    table_set(table, VALUES(named("wall_s", as_real(usage.wall_s)),
                            named("steps_s", as_real(tally_usage(&row->sums.steps).wall_s)), share,
                            named("cpu_s", as_real(usage.cpu_s)),
                            named("peak_rss_bytes", as_count(usage.peak_rss_bytes))));
    for (enum phase phase = 0; phase <= PHASE_OTHER; phase++) {
        const struct tally *steps = &row->phases->of[phase];
        table_set(table,
                  VALUES(named(phase_table[phase].column, as_real(tally_usage(steps).wall_s))));
        rest_s -= phase_is_in(phase, shown_phases) ? steps->usage.wall_s : 0;
    }
    table_set(table, VALUES(named("_rest_s",
                                  as_real(shown_phases && rest_s >= 0.0005 ? rest_s : UNKNOWN))));
}

static const char *state_of_call(const struct measurement *latest)
{
    const char *phase = details_failed_phase(latest),
               *word = latest->interrupted ? "interrupted" : "FAILED";
    switch (latest->outcome) {
    case UNIT_FAILED:
        return phase ? text_format("%s in %s", word, phase) : word;
    case UNIT_CACHED:
        return "cached";
    case UNIT_UNSEEN:
        return "maybe cached";
    default:
        return "";
    }
}

static const char *state_and_flags(const struct rollup *file)
{
    const struct measurement *latest = file->first.target->latest;
    const char *state = state_of_call(latest),
               *flags = labels_of_flags(file->first.unit ? file->first.unit : latest);
    return text_format("%s%s%s", state, *state && *flags ? "; " : "", flags);
}

/* The flags that most of the files have, which are said once; or NULL. */
static const char *usual_flags(const struct largest_rows *files)
{
    enum { LEAST_ROWS = 3 };
    struct hash_map counts = {0};
    FOR_EACH (file, files) {
        const char *flags = state_and_flags(*file);
        size_t count = ++*hash_map_at(&counts, hash_text(0, flags));
        if (*flags && count >= LEAST_ROWS && 2 * count > files->count &&
            (*file)->first.target->latest->outcome == UNIT_MEASURED)
            return flags;
    }
    return NULL;
}

static const char *flags_unless_usual(const struct rollup *file, const char *usual)
{
    const char *flags = state_and_flags(file);
    if (text_equal(flags, usual))
        return NULL;
    return *flags || !usual ? flags : "none";
}

static struct table *files_table(const struct scope *scope, const struct largest_rows *files,
                                 const char *usual, unsigned shown_phases)
{
    struct table *table =
        table_new("_file source output kind state wall_s steps_s _share cpu_s peak_rss_bytes");
    for (enum phase phase = 0; phase <= PHASE_OTHER; phase++)
        table_add_columns(table, phase_table[phase].column);
    table_add_columns(table,
                      "_rest_s _flags " LABELS_FLAG_COLUMNS
                      " toolkit_version failed_phase started_at call_id output_bytes device_bytes");
    FOR_EACH (file, files) {
        const struct target *target = (*file)->first.target;
        const struct measurement *latest = target->latest, *unit = (*file)->first.unit;
        const struct settings *settings = unit ? unit->settings : latest->settings;
        table_add(table, VALUES(as_text(labels_of_target(scope, latest)), as_text(latest->source),
                                as_text(latest->output),
                                as_text(names_at(&call_kind_names, settings->kind)),
                                as_text(measurement_outcome_name(latest->outcome))));
        set_usage(table, *file, named("_share", as_real(UNKNOWN)), shown_phases);
        labels_set_flags(table, settings);
        table_set(table,
                  VALUES(named("_flags", as_text(flags_unless_usual(*file, usual))),
                         named("toolkit_version", as_text(settings->toolkit_version)),
                         named("output_bytes",
                               as_count(target->made ? target->made->output_bytes : UNKNOWN)),
                         named("device_bytes", as_count(shipped_device_bytes(target->made, NULL))),
                         named("failed_phase", as_text(details_failed_phase(latest))),
                         named("started_at", as_real(unit ? unit->started_at : UNKNOWN)),
                         named("call_id", labels_call_id(unit))));
    }
    return table;
}

struct table *times_of_files(const struct times *times, int64_t limit)
{
    struct largest_rows files = rollup_largest(times->costs, MEASURE_WALL, limit);
    return files_table(times->scope, &files, NULL, 0);
}

static struct table *groups_table(const struct times *times, const struct largest_rows *groups,
                                  unsigned shown_phases)
{
    const struct dimension_traits *dimension = &dimensions[rollup_grouping(times->costs)->by[0]];
    struct table *table = table_new(
        text_format("%s sources wall_s steps_s share cpu_s peak_rss_bytes", dimension->name));
    for (enum phase phase = 0; phase <= PHASE_OTHER; phase++)
        table_add_columns(table, phase_table[phase].column);
    double total = 0;
    FOR_EACH (group, times->costs)
        total += MAX(rollup_usage(*group).wall_s, 0);
    FOR_EACH (group, groups) {
        table_add(table, VALUES(as_text((*group)->label.name), as_count((*group)->sources)));
        set_usage(
            table, *group,
            named("share", as_real(total > 0 ? rollup_usage(*group).wall_s / total : UNKNOWN)),
            shown_phases);
    }
    return table;
}

static bool has_parallel_steps(const struct largest_rows *rows)
{
    FOR_EACH (row, rows)
        if (costs_ran_side_by_side(*row))
            return true;
    return false;
}

static void say_usual_flags(struct document *document, const struct largest_rows *files,
                            const char *usual)
{
    bool has_others = false;
    FOR_EACH (file, files)
        has_others |= flags_unless_usual(*file, usual) != NULL;
    if (usual)
        document_say(document, "These are built with %s%s.", usual,
                     has_others ? ", unless a row says otherwise" : "");
}

static void add_ranking(struct document *document, const struct times *times,
                        const struct largest_rows *rows, enum measure sort)
{
    enum dimension by = rollup_grouping(times->costs)->by[0];
    struct buffer shown = {0};
    buffer_format(&shown, "%s%s%s",
                  has_parallel_steps(rows) ? "wall_s=wall,steps_s=summed" : "wall_s=total",
                  by == BY_FILE ? "" : ",share", sort == MEASURE_CPU ? ",cpu_s=cpu" : "");
    unsigned phases = phases_to_show(times, sort, &shown);
    buffer_format(&shown, ",_rest_s=rest,peak_rss_bytes=memory,%s",
                  by == BY_FILE ? "_file,_flags"
                                : text_format("sources=files,%s", dimensions[by].name));
    const char *usual = by == BY_FILE ? usual_flags(rows) : NULL, *columns = buffer_text(&shown);
    if (sort == MEASURE_SHIPPED)
        columns = "output_bytes=size,device_bytes=device code,wall_s=time,_file,_flags";
    if (usual)
        say_usual_flags(document, rows, usual);
    document_add_table(document, text_format("%ss", dimensions[by].name),
                       by == BY_FILE ? files_table(times->scope, rows, usual, phases)
                                     : groups_table(times, rows, phases),
                       columns);
    struct largest_rows by_time = largest_phases(times, MEASURE_WALL, UNKNOWN);
    document_add_table(document, "phases", phases_table(times, &by_time), NULL);
    if (has_parallel_steps(rows))
        document_say(document, "Steps ran side by side (--threads): 'wall' is the time that "
                               "passed; 'summed' and the phases add the steps up.");
}

/* The steps that are for no architecture are a row like the others here. */
static void name_the_unnamed(struct rollup *costs)
{
    struct rollup *rest = costs->unnamed;
    if (rest && rest->sums.steps.count) {
        rest->label = label_of(dimensions[rollup_grouping(costs)->by[0]].unnamed);
        *LIST_ADD(costs) = rest;
    }
    costs->unnamed = NULL;
}

static void explain_marks(struct document *document, const struct times *times)
{
    const struct {
        int64_t count;
        const char *of_build, *of_tree;
    } marks[] = {
        {times->failed, "failed, each after the time shown",
         "failed in the newest try; each is shown at its last successful time, if any"},
        {times->interrupted, "had an interrupted compile, each after the time shown",
         "had an interrupted compile; each is shown at its last successful time, if any"},
        {times->cached,
         "came from a cache; each is shown at the time of its last real compile, if any", NULL},
        {times->maybe_cached,
         "went through a cache that hides its work; each is shown at its slowest", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (marks[i].count)
            document_say(document, "%s %s.", quantity_of(marks[i].count, "output"),
                         times->scope->build || !marks[i].of_tree ? marks[i].of_build
                                                                  : marks[i].of_tree);
}

void times_report(struct document *document, const struct times *times, enum measure sort,
                  int64_t limit)
{
    const struct grouping *grouping = rollup_grouping(times->costs);
    if (times->scope->targets.count)
        document_lead(document, "%s", times_headline(times));
    document_add_object(document, "summary", summary_of(times));
    if (grouping->count > 1 || grouping->by[0] > BY_PHASE) {
        nested_report(document, times->scope, times->costs, sort, limit);
    } else if (grouping->by[0] == BY_PHASE) {
        struct largest_rows rows = largest_phases(times, sort, limit);
        document_add_table(document, "phases", phases_table(times, &rows),
                           "wall_s=total,share,cpu_s=cpu,peak_rss_bytes=memory,steps,phase");
        document_say_cut(document, rows.count + rows.others, limit);
    } else {
        name_the_unnamed(times->costs);
        struct largest_rows rows = rollup_largest(times->costs, sort, limit);
        add_ranking(document, times, &rows, sort);
        document_say_cut(document, rows.count + rows.others, limit);
    }
    explain_marks(document, times);
}
