/* A build as a bounded set of numbers, for Prometheus and for github-action-benchmark. */
#include "analyze/findings.h"
#include "base/json.h"
#include "base/utf8.h"
#include "export/export.h"
#include "export/metrics.sql.h"
#include "render/cells.h"

static const struct metric {
    const char *name, *label, *help;
    const char *benchmark; /* its name there; NULL unless smaller is better */
} metrics[] = {
    {"build_duration_seconds", NULL, "Wall time of the newest build.", "build time"},
    {"build_failed", NULL, "1 if the newest build failed.", NULL},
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
    {"spilling_kernels", NULL, "Kernels that spill registers, for each architecture.", NULL},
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

/* metric, label, value */
static struct table *read_values(const struct export_source *source)
{
    return db_query(source->db, sql_metrics,
                    VALUES(as_text(source->build_id), as_limit(source->limit)));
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
    table_add(values, VALUES(as_text("build_failed"), as_text(NULL), as_count(source->failed)));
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

/* For its tool customSmallerIsBetter. A build that stopped early would look like a speed-up. */
void export_benchmark(const struct export_source *source, FILE *out)
{
    struct table *values = source->failed ? table_new("") : read_values(source);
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
