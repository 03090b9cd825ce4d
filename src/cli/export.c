#include "export/export.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "cli/output.h"
#include "cli/sides.h"
#include "compare/regressions.h"
#include "compare/trend.h"
#include "export/records.h"
#include "findings/findings.h"
#include "render/render.h"
#include "store/format.h"
#include "store/merge.h"
#include "store/read.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum { USUAL_FILES = 20 };

enum needs {
    RECORDS = 1,
    ONE_BUILD = 2,
    FINDINGS = 4,
    BASELINE = 8,
    LIMIT = 16,
    PROJECT = 32,
    VIEW = 64
};

/* The options that only some formats take. */
static const struct {
    const char *names;
    enum needs need;
} options[] = {{"--baseline", BASELINE},
               {"--slowest --limit", LIMIT},
               {"--project", PROJECT},
               {"--table", VIEW}};

static const struct format {
    const char *name, *suffixes;
    unsigned needs;
    void (*write)(const struct export_source *, FILE *);
} formats[] = {
    {"html", ".html .htm", ONE_BUILD | FINDINGS | BASELINE | PROJECT, export_html},
    {"markdown", ".md", FINDINGS | BASELINE | LIMIT | PROJECT, export_markdown},
    {"trace", "", ONE_BUILD | PROJECT, export_trace},
    {"otlp", "", ONE_BUILD | PROJECT, export_otlp},
    {"benchmark", "", LIMIT, export_benchmark},
    {"openmetrics", ".prom", FINDINGS | LIMIT | PROJECT, export_openmetrics},
    {"sqlite", ".db .sqlite .sqlite3", RECORDS, NULL},
    {"jsonl", ".jsonl .ndjson", RECORDS | VIEW, NULL},
    {"csv", ".csv", RECORDS | VIEW, NULL},
};

static const char *formats_with(enum needs need)
{
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].needs & need)
            strings_add(&names, formats[i].name);
    const char *last = names.items ? names.items[--names.count] : NULL;
    return text_format("%s and %s", strings_join(&names, ", "), last);
}

static const struct format *choose_format(const struct arguments *arguments)
{
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        strings_add(&names, formats[i].name);
    const char *name = arguments_choice(arguments, "--format", strings_join(&names, " "), NULL);
    const char *suffix = text_lower(path_suffix(arguments_value(arguments, "--output", "")));
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (name ? text_equal(formats[i].name, name) : text_among(suffix, formats[i].suffixes))
            return &formats[i];
    cli_fail("%sexport needs --format, with one of: %s",
             *suffix ? text_format("%s names no format, so ", suffix) : "",
             strings_join(&names, ", "));
}

/* Returns the file that --output names if that is a database, whose builds must not be lost. */
static const char *earlier_history(const struct arguments *arguments, const char *format)
{
    const char *output = arguments_value(arguments, "--output", NULL);
    if (!output || !store_is_database(output))
        return NULL;
    if (!text_equal(format, "sqlite"))
        cli_fail("%s is a database, which %s would replace; name another file in --output", output,
                 format);
    const struct db *checked = store_check_input(path_absolute(output));
    if (checked->error)
        cli_fail("%s was left as it is, since its builds cannot be kept: %s", output,
                 store_describe_error(checked, path_absolute(output)));
    return path_absolute(output);
}

static void check_options(const struct arguments *arguments, const struct format *format,
                          const char *database)
{
    const char *output = arguments_value(arguments, "--output", NULL);
    FOR_EACH (name, &arguments->names)
        for (size_t i = 0; i < COUNT_OF(options); i++)
            if (text_among(*name, options[i].names) && !(format->needs & options[i].need))
                cli_fail("%s goes with %s, not with %s", *name, formats_with(options[i].need),
                         format->name);
    if (output && (file_same(output, database) ||
                   file_same(output, arguments_value(arguments, "--baseline", ""))))
        cli_fail("%s is a database that is being read; name another file in --output", output);
    /* SQLite would apply the old file's log to the new one. */
    if (output && file_size(text_format("%s-wal", output)) >= 0)
        cli_fail("%s is a database that is in use; add to it with 'nvcc-trace merge', or name "
                 "another file in --output",
                 output);
    if (!text_equal(format->name, "sqlite"))
        earlier_history(arguments, format->name);
    if (!output && isatty(STDOUT_FILENO) && text_among(format->name, "html sqlite"))
        cli_fail("%s is not for a terminal; name a file in --output", format->name);
}

static void export_records(struct reader *reader, const struct arguments *arguments,
                           const char *format)
{
    struct records_request request = {
        .table = arguments_choice(arguments, "--table", RECORDS_TABLES, NULL),
        .build_id = reader_build(reader, arguments) ? reader->build->id : NULL,
        .masks = !reader->shows_secrets};
    bool is_sqlite = text_equal(format, "sqlite");
    struct output output = output_open(arguments_value(arguments, "--output", NULL), is_sqlite);
    if (output.path && !request.build_id && file_size(reader->path) > CLI_LARGE_BYTES)
        cli_progress("Writing every record to %s", path_shown(output.path));
    const char *error = NULL;
    if (is_sqlite) {
        output_take_turn(&output);
        error = records_write_sqlite(reader->history->db, &request,
                                     earlier_history(arguments, format), output.draft);
    } else {
        (text_equal(format, "csv") ? records_write_csv : records_write_jsonl)(
            reader->history->db, &request, output.stream);
    }
    if (error)
        cli_fail("cannot export %s: %s", reader->path, error);
    reader_fail_on_error(reader->history);
    output_close(&output, is_sqlite);
}

/* Without --baseline, the build before serves if there is one. A first run must give a page too. */
static void compare(struct reader *reader, const char *baseline, struct export_source *source)
{
    if (baseline && !sides_is_known(reader, baseline)) {
        source->why_no_baseline = text_format("no build of '%s' is on record", baseline);
        return;
    }
    const struct comparison *comparison =
        sides_compare(reader, baseline, source->build, source->thresholds);
    if (!comparison->before || (source->build->has_work && !comparison_has_common(comparison))) {
        source->why_no_baseline =
            comparison->before ? text_format("%s has no compiled file in common with this build",
                                             comparison->before->description)
                               : comparison->reason;
        return;
    }
    struct verdict *verdict = ARENA_NEW(struct verdict);
    *verdict = verdict_of(comparison);
    source->verdict = verdict;
}

/* A state that holds nothing but this build's records is its scope too, and is read only once. */
static struct scope *scope_for(const struct reader *reader, const struct export_source *source,
                               bool is_one_build)
{
    if (!is_one_build && !reader->build)
        return scope_of_tree(reader->history);
    const struct scope *state = source->verdict ? source->verdict->comparison->after : NULL;
    bool is_same = state && state->build == source->build;
    for (size_t i = 0; is_same && i < state->targets.count; i++)
        is_same = state->targets.items[i].latest->build == source->build &&
                  state->targets.items[i].latest->outcome != UNIT_FAILED;
    return is_same ? (struct scope *)state : scope_of_build(source->build);
}

static const char *project_of(const struct recorded_build *build)
{
    return build->root && *path_base(build->root) ? path_base(build->root) : "project";
}

/* Fills in all that follows from the source's build. */
static void complete(struct export_source *source, struct reader *reader, const char *baseline,
                     const struct config *config, unsigned needs)
{
    if (needs & BASELINE)
        compare(reader, baseline, source);
    source->scope = scope_for(reader, source, needs & ONE_BUILD);
    if (source->is_current && needs & ONE_BUILD)
        scope_find_outdated(source->scope);
    struct inquiry inquiry = {.scope = source->scope, .build = source->build, .config = config};
    if (source->verdict && baseline)
        regressions_add(&inquiry, source->verdict);
    if (needs & FINDINGS) {
        source->findings = findings_collect(inquiry);
        source->failure = failure_of_build(source->build, NULL);
    }
}

/* A baseline that is one build or a file was chosen for the first series alone. */
static void add_other_series(struct export_source *source, struct reader *reader,
                             const char *baseline, const struct config *config, unsigned needs)
{
    enum { MOST_SERIES = 12 };
    struct build_list builds = trend_other_series(source->build);
    const char *branch = baseline ? build_branch_called(reader->history, baseline) : NULL;
    builds.count = MIN(builds.count, MOST_SERIES);
    *LIST_ADD(&builds) = (struct recorded_build *)source->build;
    for (size_t i = 0; i + 1 < builds.count; i++) {
        struct export_source other = {.build = builds.items[i],
                                      .project = source->project,
                                      .series = trend_name(builds.items[i], &builds),
                                      .thresholds = source->thresholds};
        complete(&other, reader, branch, config, needs);
        *LIST_ADD(&source->others) = other;
        source->series = trend_name(source->build, &builds);
    }
}

static void export_build(struct reader *reader, const struct arguments *arguments,
                         const struct format *format)
{
    const char *baseline = arguments_value(arguments, "--baseline", NULL);
    reader_build(reader, arguments);
    struct export_source source = {.build = reader_judged_build(reader),
                                   .is_current = !reader->build,
                                   .limit = arguments_limit(arguments, USUAL_FILES)};
    reader_fail_on_error(reader->history);
    if (!source.build)
        cli_fail("nothing was recorded in %s for %s yet; build with 'nvcc-trace make' first, or "
                 "name a build with --build",
                 reader->path, path_cwd());
    if (source.build->root && text_among(format->name, "html markdown"))
        path_show_from(source.build->root);
    struct config config = reader_config(reader, false);
    render_text(&reader->document, stderr);
    source.project = arguments_value(arguments, "--project", project_of(source.build));
    source.thresholds = &config.regressions;
    complete(&source, reader, baseline, &config, format->needs);
    if (baseline && !source.verdict)
        cli_progress("nvcc-trace: there is no baseline yet: %s", source.why_no_baseline);
    if (format->write == export_html)
        add_other_series(&source, reader, baseline, &config, format->needs);
    reader_fail_on_error(reader->history);
    struct output output = output_open(arguments_value(arguments, "--output", NULL), false);
    format->write(&source, output.stream);
    reader_fail_on_error(reader->history);
    output_close(&output, false);
}

static int export(const struct arguments *arguments)
{
    const struct format *format = choose_format(arguments);
    struct reader reader = {.path = reader_path(arguments),
                            .shows_secrets = arguments_value(arguments, "--no-mask", NULL),
                            .names_database = arguments_value(arguments, "--db", NULL),
                            .judges = format->needs & BASELINE,
                            .passes_on = true};
    check_options(arguments, format, reader.path);
    reader_open(&reader, arguments);
    if (format->needs & RECORDS)
        export_records(&reader, arguments, format->name);
    else
        export_build(&reader, arguments, format);
    history_close(reader.history);
    return EXIT_SUCCESS;
}

const struct cli_command command_export = {
    .name = "export",
    .summary = "Write a page, a timeline, a summary, metrics or all records, for CI and dashboards",
    .example = "nvcc-trace export --format html --baseline main --output build.html",
    .options =
        (const struct cli_option[]){
            {"--format", "html|markdown|trace|otlp|benchmark|openmetrics|sqlite|jsonl|csv",
             "what to write; by default the suffix of --output decides"},
            {"--output", "FILE", "write this file, whole or not at all, in place of stdout"},
            {"--baseline", "BUILD",
             "compare with this branch, build or database file; by default the one before"},
            {"--slowest", "N",
             "name N files in markdown, benchmark and openmetrics; by default 20"},
            {"--limit", "N", "the same"},
            {"--project", "NAME", "the project's name; by default that of the checkout's folder"},
            {"--table", "VIEW",
             "for csv and jsonl: builds, calls, units, phases, kernels, flags, headers or timings"},
            OPTION_NO_MASK,
            OPTION_BUILD,
            OPTION_DB,
            {0}},
    .run = export,
};
