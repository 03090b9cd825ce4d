/* A build as a bounded set of numbers, for Prometheus and for github-action-benchmark. */
#include "base/json.h"
#include "base/path.h"
#include "base/utf8.h"
#include "export/export.h"
#include "findings/findings.h"
#include "model/members.h"
#include "render/cells.h"
#include "report/times.h"

#include <sys/param.h>

enum { MOST_ARCHS = 32, MOST_TOOLKITS = 8 };

enum metric_id {
    DURATION,
    FAILED,
    OUTCOME,
    TIMESTAMP,
    COMPILE_WALL,
    COMPILE_CPU,
    PEAK_MEMORY,
    OUTPUTS,
    PHASE_TIME,
    ARCH_TIME,
    FILE_TIME,
    FILE_MEMORY,
    TOOLKIT_OUTPUTS,
    KERNEL_CODE,
    FUNCTION_CODE,
    SHIPPED,
    BINARY_SIZE,
    DEVICE_CODE,
    SPILLING,
    FINDINGS,
    FINDING_FILES,
    METRIC_COUNT
};

static const struct metric {
    const char *name, *label, *help;
    const char *benchmark; /* its name there; NULL unless smaller is better */
} metrics[METRIC_COUNT] = {
    [DURATION] = {"build_duration_seconds", NULL, "Wall time of the newest build.", "build time"},
    [FAILED] = {"build_failed", NULL, "1 if the newest build failed or was interrupted.", NULL},
    [OUTCOME] = {"build_outcome", "outcome", "1 for the way in which the newest build ended.",
                 NULL},
    [TIMESTAMP] = {"build_timestamp_seconds", NULL, "When the newest build ended.", NULL},
    [COMPILE_WALL] = {"compile_seconds", NULL, "Wall time of all compiles and links, added up.",
                      "compile time"},
    [COMPILE_CPU] = {"compile_cpu_seconds", NULL, "CPU time of all compiles and links.",
                     "CPU time"},
    [PEAK_MEMORY] = {"peak_memory_bytes", NULL, "Peak memory of the largest compile.",
                     "peak memory"},
    [OUTPUTS] = {"outputs", "state", "Outputs, by the outcome of their newest call.", NULL},
    [PHASE_TIME] = {"phase_seconds", "phase", "Wall time of each phase.", "phase"},
    [ARCH_TIME] = {"arch_seconds", "arch", "Wall time of the steps for each architecture.",
                   "architecture"},
    [FILE_TIME] = {"file_seconds", "file", "Wall time of the slowest files.", "file"},
    [FILE_MEMORY] = {"file_peak_memory_bytes", "file", "Peak memory of the slowest files.", NULL},
    [TOOLKIT_OUTPUTS] = {"toolkit_outputs", "version", "Outputs built with each version of CUDA.",
                         NULL},
    [KERNEL_CODE] = {"kernel_code_bytes", NULL, "Machine code of all kernels.", "kernel code"},
    [FUNCTION_CODE] = {"function_code_bytes", NULL,
                       "Machine code of the device functions that are apart from kernels.", NULL},
    [SHIPPED] = {"shipped_bytes", NULL, "Size of all programs and libraries.", "shipped size"},
    [BINARY_SIZE] = {"binary_bytes", "file", "Size of the largest programs and libraries.", NULL},
    [DEVICE_CODE] = {"device_bytes", "arch", "Their device code for each architecture, as shipped.",
                     NULL},
    [SPILLING] = {"spilling_kernels", NULL,
                  "Kernels that spill registers, counted once for each architecture.", NULL},
    [FINDINGS] = {"findings", "severity", "Findings of each severity.", NULL},
    [FINDING_FILES] = {"finding_files", "id", "Files that each kind of finding names.", NULL},
};

struct reading {
    const char *label;
    struct value value;
};

/* Those of one metric. Functions take an array of them, which `enum metric_id` indexes. */
struct readings {
    LIST_OF(struct reading);
};

static void add(struct readings *readings, const char *label, struct value value)
{
    if (value.type)
        *LIST_ADD(readings) = (struct reading){label, value};
}

static void add_findings(struct readings *all, const struct finding_list *findings)
{
    for (enum severity severity = SEVERITY_NEVER; severity--;)
        add(&all[FINDINGS], names_at(&severity_names, severity),
            as_count((int64_t)(findings_count(findings, severity) -
                               findings_count(findings, severity + 1))));
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        int64_t files = 0;
        FOR_EACH (finding, findings)
            files += finding->id == id ? (int64_t)finding->files.count : 0;
        add(&all[FINDING_FILES], finding_table[id].name, unless_zero(files));
    }
}

/* A label may come only once, so the outputs of one source are added up. */
static void add_files(struct readings *all, const struct export_source *source)
{
    struct rollup *files = rollup_new(GROUPED(BY_FILE));
    FOR_EACH (target, &source->scope->targets) {
        const struct measurement *unit = target_timed_record(target);
        const char *path = target->latest->source, *root = source->build->root;
        if (path && unit && unit->usage.wall_s >= 0)
            rollup_add_to(
                files, utf8_printable(path_is_under(path, root) ? path_relative(path, root) : path),
                (struct sums){.wholes = {unit->usage, 1}});
    }
    struct largest_rows rows = rollup_largest(files, MEASURE_WALL, source->limit);
    FOR_EACH (row, &rows) {
        add(&all[FILE_TIME], (*row)->label.name, as_real(rollup_usage(*row).wall_s));
        add(&all[FILE_MEMORY], (*row)->label.name, as_count(rollup_usage(*row).peak_rss_bytes));
    }
}

static void add_times(struct readings *all, const struct times *by_arch)
{
    struct usage usage = tally_usage(&by_arch->costs->sums.wholes);
    add(&all[COMPILE_WALL], NULL, as_real(usage.wall_s));
    add(&all[COMPILE_CPU], NULL, as_real(usage.cpu_s));
    add(&all[PEAK_MEMORY], NULL, as_count(usage.peak_rss_bytes));
    for (enum phase phase = 0; phase <= PHASE_OTHER; phase++)
        add(&all[PHASE_TIME], phase_name(phase),
            as_real(tally_usage(&by_arch->costs->phases->of[phase]).wall_s));
    struct largest_rows archs = rollup_largest(by_arch->costs, MEASURE_WALL, MOST_ARCHS);
    FOR_EACH (row, &archs)
        add(&all[ARCH_TIME], utf8_printable((*row)->label.name),
            as_real(rollup_usage(*row).wall_s));
}

static void add_counts(struct readings *all, const struct times *times)
{
    const struct target_list *targets = &times->scope->targets;
    for (enum unit_outcome outcome = 0; outcome < UNIT_UNRANKED; outcome++) {
        int64_t count = 0;
        FOR_EACH (target, targets)
            count += target->latest->outcome == outcome;
        add(&all[OUTPUTS], measurement_outcome_name(outcome), as_count(count));
    }
    for (size_t i = 0; i < MIN(times->toolkits.count, MOST_TOOLKITS); i++) {
        int64_t count = 0;
        FOR_EACH (target, targets)
            count += target_timed_record(target) &&
                     text_equal(target_timed_record(target)->settings->toolkit_version,
                                times->toolkits.items[i]);
        add(&all[TOOLKIT_OUTPUTS], utf8_printable(times->toolkits.items[i]), as_count(count));
    }
}

static void add_kernels(struct readings *all, const struct scope *scope)
{
    struct built_kernels kernels = kernels_of_scope(scope);
    int64_t code_bytes = 0, spilling = UNKNOWN;
    FOR_EACH (built, &kernels) {
        code_bytes += MAX(built->kernel->code_bytes, 0);
        if (built->kernel->spill_store_bytes >= 0)
            spilling = MAX(spilling, 0) + (built->kernel->spill_store_bytes > 0);
    }
    add(&all[KERNEL_CODE], NULL, as_count(kernels.count ? code_bytes : UNKNOWN));
    add(&all[SPILLING], NULL, as_count(spilling));
}

static void add_functions(struct readings *all, const struct scope *scope)
{
    int64_t bytes = 0;
    FOR_EACH (target, &scope->targets) {
        const struct measurement *unit = kernels_record_of(target);
        if (!unit || !unit->source || unit->settings->effective.relocatable <= 0)
            continue;
        struct function_list functions = details_functions(unit);
        FOR_EACH (function, &functions)
            if (!function->is_in_callers && text_starts(function->arch, "sm_"))
                bytes += function->bytes;
    }
    add(&all[FUNCTION_CODE], NULL, unless_zero(bytes));
}

static void add_largest(struct readings *readings, struct rollup *sizes, int64_t most)
{
    struct largest_rows rows = rollup_largest(sizes, MEASURE_SHIPPED, most);
    FOR_EACH (row, &rows)
        add(readings, (*row)->label.name, as_count((*row)->sums.shipped_bytes));
}

static void add_sizes(struct readings *all, const struct export_source *source)
{
    struct measurement_list outputs = shipped_outputs(source->scope);
    struct rollup *binaries = rollup_new(GROUPED(BY_FILE)), *archs = rollup_new(GROUPED(BY_ARCH));
    FOR_EACH (output, &outputs) {
        struct size_list sizes = details_sizes(*output);
        if (!(*output)->source)
            rollup_add_to(binaries, utf8_printable((*output)->project_output),
                          (struct sums){.shipped_bytes = (*output)->output_bytes});
        FOR_EACH (size, &sizes)
            if (size->arch)
                rollup_add_to(archs, utf8_printable(size->arch),
                              (struct sums){.shipped_bytes = size->shipped_bytes});
    }
    add(&all[SHIPPED], NULL, as_count(shipped_bytes(&outputs)));
    add_largest(&all[BINARY_SIZE], binaries, source->limit);
    add_largest(&all[DEVICE_CODE], archs, MOST_ARCHS);
}

/* Every label has a fixed or a limited set of values. */
static void read_values(struct readings *all, const struct export_source *source)
{
    const struct recorded_build *build = source->build;
    struct times times = times_read(source->scope, GROUPED(BY_ARCH));
    add(&all[DURATION], NULL, as_real(build->wall_s));
    add(&all[TIMESTAMP], NULL, as_real(build->started_at + build->wall_s));
    add(&all[FAILED], NULL,
        as_count(build_is_unfinished(build) && build_progress(build) != BUILD_IS_RUNNING));
    for (enum build_outcome outcome = 0; outcome <= BUILD_INTERRUPTED; outcome++)
        add(&all[OUTCOME], names_at(&build_outcome_names, outcome),
            as_count(outcome == build->outcome));
    add_times(all, &times);
    add_counts(all, &times);
    add_files(all, source);
    add_kernels(all, source->scope);
    add_functions(all, source->scope);
    add_sizes(all, source);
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
    struct readings all[METRIC_COUNT] = {0};
    read_values(all, source);
    add_findings(all, &source->findings);
    const char *project = label("project", utf8_printable(source->project));
    for (enum metric_id id = 0; id < METRIC_COUNT; id++) {
        const struct metric *metric = &metrics[id];
        if (all[id].count)
            (void)fprintf(out, "# HELP nvcc_trace_%s %s\n# TYPE nvcc_trace_%s gauge\n",
                          metric->name, metric->help, metric->name);
        FOR_EACH (reading, &all[id])
            (void)fprintf(out, "nvcc_trace_%s{%s%s%s} %s\n", metric->name, project,
                          metric->label ? "," : "",
                          metric->label ? label(metric->label, reading->label) : "",
                          cells_exact_number(reading->value));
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
    struct readings all[METRIC_COUNT] = {0};
    read_values(all, source);
    const char *separator = "";
    (void)fputc('[', out);
    for (enum metric_id id = 0; id < METRIC_COUNT; id++)
        FOR_EACH (reading, &all[id]) {
            const char *name = metrics[id].benchmark;
            if (!name)
                continue;
            bool is_size = text_ends(metrics[id].name, "_bytes");
            (void)fprintf(
                out, "%s\n  {\"name\": %s, \"unit\": \"%s\", \"value\": %s}", separator,
                json_string(reading->label ? text_format("%s: %s", name, reading->label) : name),
                is_size ? "MiB" : "s",
                cells_exact_number(as_real(reading->value.real / (is_size ? 1 << 20 : 1))));
            separator = ",";
        }
    (void)fputs("\n]\n", out);
}
