/* A build as a bounded set of numbers, for Prometheus and for github-action-benchmark. */
#include "base/json.h"
#include "base/path.h"
#include "base/utf8.h"
#include "export/export.h"
#include "findings/findings.h"
#include "model/shipped.h"
#include "render/cells.h"
#include "report/ranking.h"

#include <sys/param.h>

enum { MOST_ARCHS = 32, MOST_TOOLKITS = 8 };

static const struct metric {
    const char *name, *label, *help;
    const char *benchmark; /* its name there; NULL unless smaller is better */
} metrics[] = {
    {"build_duration_seconds", NULL, "Wall time of the newest build.", "build time"},
    {"build_failed", NULL, "1 if the newest build failed or was interrupted.", NULL},
    {"build_outcome", "outcome", "1 for the way in which the newest build ended.", NULL},
    {"build_timestamp_seconds", NULL, "When the newest build ended.", NULL},
    {"compile_seconds", NULL, "Wall time of all compiles and links, added up.", "compile time"},
    {"compile_cpu_seconds", NULL, "CPU time of all compiles and links.", "CPU time"},
    {"peak_memory_bytes", NULL, "Peak memory of the largest compile.", "peak memory"},
    {"outputs", "state", "Outputs, by the outcome of their newest call.", NULL},
    {"phase_seconds", "phase", "Wall time of each phase.", "phase"},
    {"arch_seconds", "arch", "Wall time of the steps for each architecture.", "architecture"},
    {"file_seconds", "file", "Wall time of the slowest files.", "file"},
    {"file_peak_memory_bytes", "file", "Peak memory of the slowest files.", NULL},
    {"toolkit_outputs", "version", "Outputs built with each version of CUDA.", NULL},
    {"kernel_code_bytes", NULL, "Machine code of all kernels.", "kernel code"},
    {"function_code_bytes", NULL,
     "Machine code of the device functions that are apart from kernels.", NULL},
    {"shipped_bytes", NULL, "Size of all programs and libraries.", "shipped size"},
    {"binary_bytes", "file", "Size of the largest programs and libraries.", NULL},
    {"device_bytes", "arch", "Their device code for each architecture, as shipped.", NULL},
    {"spilling_kernels", NULL, "Kernels that spill registers, counted once for each architecture.",
     NULL},
    {"findings", "severity", "Findings of each severity.", NULL},
    {"finding_files", "id", "Files that each kind of finding names.", NULL},
};

static void add_findings(struct table *values, const struct table *findings)
{
    struct strings severities = strings_split("error warning note", " "), ids = findings_ids();
    size_t worse = 0;
    FOR_EACH (severity, &severities) {
        size_t count = findings_count(findings, *severity);
        table_add(values, VALUES(as_text("findings"), as_text(*severity),
                                 as_count((int64_t)(count - worse))));
        worse = count;
    }
    FOR_EACH (id, &ids) {
        size_t files = 0;
        FOR_EACH_ROW (row, findings)
            if (text_equal(table_text(findings, row, "id"), *id))
                files += json_strings(table_text(findings, row, "files")).count;
        if (files)
            table_add(values,
                      VALUES(as_text("finding_files"), as_text(*id), as_count((int64_t)files)));
    }
}

static void add(struct table *values, const char *metric, const char *label, struct value value)
{
    table_add(values,
              VALUES(as_text(metric), as_text(label ? utf8_printable(label) : NULL), value));
}

static struct value *cells_for(struct table *values, struct hash_map *rows, const char *label)
{
    size_t *row = hash_map_at(rows, hash_text(0, label));
    if (!*row) {
        table_add(values, VALUES(as_text(label), as_real(0), as_count(UNKNOWN)));
        *row = values->rows.count;
    }
    return values->rows.items[*row - 1];
}

/* A label may come only once, so the outputs of one source are added up. */
static void add_files(struct table *values, const struct export_source *source)
{
    struct table *files = table_new("file wall_s peak_rss_bytes");
    struct hash_map rows = {0};
    FOR_EACH (target, &source->scope->targets) {
        const struct measurement *unit = times_record_of(target);
        const char *path = target->latest->source, *root = source->build->root;
        if (!path || !unit || unit->usage.wall_s < 0)
            continue;
        struct value *cells =
            cells_for(files, &rows,
                      utf8_printable(path_is_under(path, root) ? path_relative(path, root) : path));
        cells[1] = as_real(cells[1].real + unit->usage.wall_s);
        cells[2] =
            as_count(MAX(cells[2].type ? cells[2].integer : UNKNOWN, unit->usage.peak_rss_bytes));
    }
    table_sort(files, "wall_s");
    files = table_head(files, (size_t)source->limit);
    FOR_EACH (row, &files->rows) {
        table_add(values, VALUES(as_text("file_seconds"), (*row)[0], (*row)[1]));
        table_add(values, VALUES(as_text("file_peak_memory_bytes"), (*row)[0], (*row)[2]));
    }
}

static void add_times(struct table *values, const struct times *times)
{
    struct usage usage = tally_usage(&times->units);
    add(values, "compile_seconds", NULL, as_real(usage.wall_s));
    add(values, "compile_cpu_seconds", NULL, as_real(usage.cpu_s));
    add(values, "peak_memory_bytes", NULL, as_count(usage.peak_rss_bytes));
    for (enum phase phase = 0; phase <= PHASE_OTHER; phase++)
        add(values, "phase_seconds", phase_name(phase),
            as_real(tally_usage(&times->phases.of[phase]).wall_s));
    const struct table *archs =
        ranking_table(times, &(struct ranking){"arch", "total", MOST_ARCHS});
    FOR_EACH_ROW (row, archs)
        if (!text_equal(table_text(archs, row, "arch"), "all"))
            add(values, "arch_seconds", table_text(archs, row, "arch"),
                *table_cell(archs, row, "wall_s"));
}

static void add_counts(struct table *values, const struct times *times)
{
    const struct target_list *targets = &times->scope->targets;
    for (enum unit_outcome outcome = 0; outcome < UNIT_UNRANKED; outcome++) {
        int64_t count = 0;
        FOR_EACH (target, targets)
            count += target->latest->outcome == outcome;
        add(values, "outputs", measurement_outcome_name(outcome), as_count(count));
    }
    for (size_t i = 0; i < MIN(times->toolkits.count, MOST_TOOLKITS); i++) {
        int64_t count = 0;
        FOR_EACH (target, targets)
            count += times_record_of(target) &&
                     text_equal(times_record_of(target)->settings->toolkit_version,
                                times->toolkits.items[i]);
        add(values, "toolkit_outputs", times->toolkits.items[i], as_count(count));
    }
}

static void add_kernels(struct table *values, const struct scope *scope)
{
    struct built_kernels kernels = kernels_of_scope(scope);
    int64_t code_bytes = 0, spilling = UNKNOWN;
    FOR_EACH (built, &kernels) {
        code_bytes += MAX(built->kernel->code_bytes, 0);
        if (built->kernel->spill_store_bytes >= 0)
            spilling = MAX(spilling, 0) + (built->kernel->spill_store_bytes > 0);
    }
    add(values, "kernel_code_bytes", NULL, as_count(kernels.count ? code_bytes : UNKNOWN));
    add(values, "spilling_kernels", NULL, as_count(spilling));
}

static void add_functions(struct table *values, const struct scope *scope)
{
    int64_t bytes = 0;
    FOR_EACH (target, &scope->targets) {
        const struct measurement *unit = kernels_record_of(target);
        struct function_list functions =
            unit && unit->source && unit->settings->effective.relocatable > 0
                ? details_functions(unit)
                : (struct function_list){0};
        FOR_EACH (function, &functions)
            bytes += !function->is_in_callers && text_starts(function->arch, "sm_")
                         ? function->bytes
                         : 0;
    }
    add(values, "function_code_bytes", NULL, as_count(bytes ? bytes : UNKNOWN));
}

static void add_largest(struct table *values, const char *metric, struct table *sizes, size_t most)
{
    table_sort(sizes, "bytes");
    for (size_t row = 0; row < sizes->rows.count && row < most; row++)
        add(values, metric, table_text(sizes, row, "name"), *table_cell(sizes, row, "bytes"));
}

static void add_sizes(struct table *values, const struct export_source *source)
{
    struct measurement_list outputs = shipped_outputs(source->scope);
    struct table *binaries = table_new("name bytes"), *archs = table_new("name bytes");
    FOR_EACH (output, &outputs) {
        struct size_list sizes = details_sizes(*output);
        if (!(*output)->source)
            table_add_to(binaries,
                         table_row_named(binaries, utf8_printable((*output)->project_output)),
                         "bytes", (double)(*output)->output_bytes);
        FOR_EACH (size, &sizes)
            if (size->arch)
                table_add_to(archs, table_row_named(archs, size->arch), "bytes",
                             (double)size->shipped_bytes);
    }
    add(values, "shipped_bytes", NULL, as_count(shipped_bytes(&outputs)));
    add_largest(values, "binary_bytes", binaries, (size_t)source->limit);
    add_largest(values, "device_bytes", archs, MOST_ARCHS);
}

/* Every label has a fixed or a limited set of values. */
static struct table *read_values(const struct export_source *source)
{
    const struct recorded_build *build = source->build;
    struct table *values = table_new("metric label value");
    struct times times = times_read(source->scope);
    add(values, "build_duration_seconds", NULL, as_real(build->wall_s));
    add(values, "build_timestamp_seconds", NULL, as_real(build->started_at + build->wall_s));
    add(values, "build_failed", NULL,
        as_count(build_is_unfinished(build) && build_progress(build) != BUILD_IS_RUNNING));
    struct strings outcomes = strings_split(BUILD_OUTCOME_NAMES, " ");
    FOR_EACH (outcome, &outcomes)
        add(values, "build_outcome", *outcome, as_count(text_equal(*outcome, build->outcome_name)));
    add_times(values, &times);
    add_counts(values, &times);
    add_files(values, source);
    add_kernels(values, source->scope);
    add_functions(values, source->scope);
    add_sizes(values, source);
    return values;
}

static bool is_value_of(const struct metric *metric, const struct table *values, size_t row)
{
    return text_equal(table_text(values, row, "metric"), metric->name) &&
           table_cell(values, row, "value")->type;
}

static const char *label(const char *name, const char *value)
{
    return text_format("%s=\"%s\"", name,
                       text_replace(text_replace(value, "\\", "\\\\"), "\"", "\\\""));
}

/* Only gauges, and no timestamps: then OpenMetrics is also Prometheus's older text format, which
 * the textfile collector and the Pushgateway read. */
void export_openmetrics(const struct export_source *source, FILE *out)
{
    struct table *values = read_values(source);
    add_findings(values, source->findings);
    const char *project = label("project", utf8_printable(source->project));
    for (const struct metric *metric = metrics; metric < metrics + COUNT_OF(metrics); metric++) {
        size_t written = 0;
        FOR_EACH_ROW (row, values) {
            if (!is_value_of(metric, values, row))
                continue;
            if (!written++)
                (void)fprintf(out, "# HELP nvcc_trace_%s %s\n# TYPE nvcc_trace_%s gauge\n",
                              metric->name, metric->help, metric->name);
            (void)fprintf(
                out, "nvcc_trace_%s{%s%s%s} %s\n", metric->name, project, metric->label ? "," : "",
                metric->label ? label(metric->label, table_text(values, row, "label")) : "",
                cells_exact_number(*table_cell(values, row, "value")));
        }
    }
    (void)fputs("# EOF\n", out);
}

/* For its tool customSmallerIsBetter. A build that stopped early would look like a speed-up, and
 * the action refuses an empty list. */
void export_benchmark(const struct export_source *source, FILE *out)
{
    if (build_is_unfinished(source->build)) {
        (void)fputs(
            "[\n  {\"name\": \"unfinished builds\", \"unit\": \"builds\", \"value\": 1}\n]\n", out);
        return;
    }
    struct table *values = read_values(source);
    const char *separator = "";
    (void)fputc('[', out);
    for (const struct metric *metric = metrics; metric < metrics + COUNT_OF(metrics); metric++)
        FOR_EACH_ROW (row, values) {
            if (!metric->benchmark || !is_value_of(metric, values, row))
                continue;
            bool is_size = text_ends(metric->name, "_bytes");
            const char *name = metric->label ? text_format("%s: %s", metric->benchmark,
                                                           table_text(values, row, "label"))
                                             : metric->benchmark;
            (void)fprintf(out, "%s\n  {\"name\": %s, \"unit\": \"%s\", \"value\": %s}", separator,
                          json_string(name), is_size ? "MiB" : "s",
                          cells_exact_number(as_real(table_number(values, row, "value") /
                                                     (is_size ? 1 << 20 : 1))));
            separator = ",";
        }
    (void)fputs("\n]\n", out);
}
