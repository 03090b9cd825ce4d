#include "base/file.h"
#include "cli/reader.h"
#include "compare/trend.h"
#include "cuda/phase.h"
#include "findings/findings.h"
#include "model/state.h"
#include "report/headers.h"
#include "report/kernels.h"
#include "report/templates.h"
#include "report/times.h"
#include "report/unfinished.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { USUAL_ROWS = 20 };

enum view { VIEW_TIMES, VIEW_KERNELS, VIEW_HEADERS, VIEW_TEMPLATES, VIEW_REBUILDS, VIEW_TREND };

static const char *const view_options[] = {
    [VIEW_TIMES] = "--by",          [VIEW_KERNELS] = "--kernels",
    [VIEW_HEADERS] = "--headers",   [VIEW_TEMPLATES] = "--templates",
    [VIEW_REBUILDS] = "--rebuilds", [VIEW_TREND] = "--trend"};
static const struct names views = NAMES_OF(view_options, UNKNOWN);

struct request {
    enum view view;
    struct grouping grouping;
    enum measure sort;
    enum kernel_sort kernel_sort;
    bool by_history;
    int64_t limit;
};

static enum view view_of(const struct arguments *arguments)
{
    int view = UNKNOWN;
    FOR_EACH (name, &arguments->names) {
        int named_view = names_find(&views, *name);
        if (view != UNKNOWN && named_view != UNKNOWN && named_view != view)
            cli_fail("%s does not go with %s", view_options[view], *name);
        view = named_view == UNKNOWN ? view : named_view;
    }
    if (arguments_value(arguments, "--each", NULL) && view != VIEW_KERNELS)
        cli_fail("--each goes with --kernels");
    return view == UNKNOWN ? VIEW_TIMES : view;
}

static struct grouping grouping_of(const struct arguments *arguments)
{
    const char *given = arguments_value(arguments, "--by", "file");
    struct strings names = strings_split(given, ", "),
                   choices = names_list(&dimension_names, BY_KIND);
    struct grouping grouping = {0};
    if (!names.count)
        strings_add(&names, given);
    FOR_EACH (name, &names) {
        enum dimension dimension = cli_pick("--by", *name, &choices);
        if (grouping_has(&grouping, dimension))
            cli_fail("--by names %s twice", *name);
        grouping.by[grouping.count++] = dimension;
    }
    return grouping;
}

static enum measure sort_of(const struct arguments *arguments, const struct grouping *grouping)
{
    const char *given = arguments_value(arguments, "--sort", "total");
    if (names_find(&kernel_sort_names, given) != UNKNOWN)
        cli_fail("--sort %s goes with --kernels", given);
    enum dimension finest = BY_DIR;
    for (size_t level = 0; level < grouping->count; level++)
        finest = MAX(finest, grouping->by[level]);
    enum measure measures[4 + PHASE_COUNT] = {MEASURE_WALL, MEASURE_CPU, MEASURE_MEMORY};
    struct strings choices = strings_split("total cpu memory", " ");
    if (finest == BY_FILE || finest > BY_PHASE) {
        measures[choices.count] = dimensions[finest].size;
        strings_add(&choices, "size");
    }
    for (enum phase phase = 0; phase <= PHASE_OTHER && grouping->by[0] != BY_PHASE; phase++) {
        measures[choices.count] = MEASURE_PHASE + phase;
        strings_add(&choices, phase_name(phase));
    }
    return measures[cli_pick("--sort", given, &choices)];
}

static struct request request_of(const struct reader *reader, const struct arguments *arguments)
{
    struct request request = {view_of(arguments), grouping_of(arguments),
                              .limit = reader_limit(reader, arguments, USUAL_ROWS)};
    if (request.grouping.count == 1 && request.grouping.by[0] == BY_TEMPLATE)
        request.view = VIEW_TEMPLATES;
    if (request.grouping.count == 1 && request.grouping.by[0] == BY_HEADER)
        request.view = VIEW_HEADERS;
    if (request.view == VIEW_TIMES)
        request.sort = sort_of(arguments, &request.grouping);
    else if (request.view == VIEW_KERNELS)
        request.kernel_sort = arguments_pick(arguments, "--sort", &kernel_sort_names, SORT_SPILLS);
    else if (request.view == VIEW_TEMPLATES)
        request.sort = text_equal(arguments_choice(arguments, "--sort", "total size", NULL), "size")
                           ? MEASURE_CODE
                           : MEASURE_SECONDS;
    else if (request.view == VIEW_REBUILDS)
        request.by_history =
            text_equal(arguments_choice(arguments, "--sort", "total history", NULL), "history");
    else if (arguments_value(arguments, "--sort", NULL))
        cli_fail("%s has one order, so it does not go with --sort", view_options[request.view]);
    return request;
}

_Noreturn static void fail_without_history(const char *paths)
{
    cli_fail("no build of this project compiled %s; 'nvcc-trace report' lists its files", paths);
}

/* A file that the newest state lacks may still have a history. */
static void need_history_of_each(struct trend_request request, const struct strings *paths)
{
    struct strings unmatched = scope_unmatched(state_of(request.build), paths);
    FOR_EACH (path, &unmatched) {
        request.patterns = scope_patterns(&(struct strings){path, 1, 0});
        if (!trend_collect(&request).count)
            fail_without_history(*path);
    }
}

static int report_trend(struct reader *reader, const struct arguments *arguments)
{
    struct trend_request request = {.limit = reader_limit(reader, arguments, USUAL_ROWS),
                                    .patterns = scope_patterns(&arguments->operands)};
    reader_open(reader, arguments);
    struct config config = reader_config(reader, false);
    request.thresholds = &config.regressions;
    request.build =
        reader_build(reader, arguments) ? reader->build : build_last_here(reader->history);
    struct trend trend = request.build ? trend_collect(&request) : (struct trend){0};
    const char *subject =
        arguments->operands.count ? strings_join(&arguments->operands, ", ") : "the project";
    reader_fail_on_error(reader->history);
    if (request.build && !trend.count && arguments->operands.count)
        fail_without_history(subject);
    if (request.build && arguments->operands.count > 1)
        need_history_of_each(request, &arguments->operands);
    trend_report(&reader->document, &trend, subject);
    if (!request.build)
        reader_say_how_to_record(reader);
    else if (!trend.count)
        document_say(&reader->document, "No build of this series has made any output yet.");
    reader_finish(reader);
    return EXIT_SUCCESS;
}

/* An operand that names a template, and no file, opens that template. */
static const struct rollup *template_to_open(const struct reader *reader,
                                             const struct arguments *arguments)
{
    const struct strings *names = &arguments->operands;
    if (names->count != 1 || strchr(names->items[0], '/') || file_exists(names->items[0]))
        return NULL;
    return reader_find_template(reader->build ? scope_of_build(reader->build)
                                              : scope_of_tree(reader->history),
                                names->items[0]);
}

static void report_times(struct reader *reader, const struct request *request)
{
    struct times times = times_read(reader->scope, request->grouping);
    times_report(&reader->document, &times, request->sort, request->limit);
    if (times.sources && request->sort == MEASURE_SHIPPED)
        document_next(&reader->document, "size", "what those bytes are");
    else if (times.sources)
        document_next(&reader->document, "explain", "the templates and headers behind these times");
}

static void report_view(struct reader *reader, const struct arguments *arguments,
                        const struct request *request)
{
    struct document *document = &reader->document;
    if (request->view == VIEW_TIMES)
        report_times(reader, request);
    else if (request->view == VIEW_HEADERS)
        headers_report(document, reader->scope, request->limit);
    else if (request->view == VIEW_REBUILDS)
        rebuilds_report(document, reader->scope, request->by_history, request->limit);
    else if (request->view == VIEW_KERNELS)
        kernels_report(document, reader->scope, request->kernel_sort, request->limit,
                       arguments_value(arguments, "--each", NULL));
    else
        templates_report(document, reader->scope, request->sort, request->limit);
}

static int report(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, PLAIN_FORMATS);
    struct request request = request_of(&reader, arguments);
    if (request.view == VIEW_TREND)
        return report_trend(&reader, arguments);
    reader_open(&reader, arguments);
    reader_build(&reader, arguments);
    const struct rollup *template =
        request.view == VIEW_TEMPLATES ? template_to_open(&reader, arguments) : NULL;
    if (template) {
        template_report(&reader.document, template, request.limit);
        reader_finish(&reader);
        return EXIT_SUCCESS;
    }
    reader_select(&reader, arguments);
    if (!reader.build)
        unfinished_report_running(&reader.document, reader.path);
    reader_lead_with_failure(&reader);
    report_view(&reader, arguments, &request);
    reader_describe_scope(&reader);
    struct config config = reader_config(&reader, false);
    struct finding_list findings = findings_collect((struct inquiry){
        .scope = reader.scope, .build = reader_judged_build(&reader), .config = &config});
    document_add_findings(&reader.document, findings_table(&findings));
    reader.document.has_brief_findings = true;
    if (findings_count(&findings, SEVERITY_WARNING))
        document_next(&reader.document, "check", "the evidence and the fix of each finding");
    reader_finish(&reader);
    return EXIT_SUCCESS;
}

const struct cli_command command_report = {
    .name = "report",
    .operands = "[PATH...]",
    .summary = "Show where the time and memory went, and what is set up wrong",
    .example = "nvcc-trace report --slowest 20 --sort ptxas src/",
    .options =
        (const struct cli_option[]){
            {"--slowest", "N", "show N rows; by default 20, or all in JSON and CSV"},
            {"--limit", "N", "the same"},
            {"--by", "file|dir|arch|phase|template|kernel|header|origin",
             "what a row is; by default a file. Several, with commas, nest"},
            {"--sort", "KEY",
             "total, cpu, memory, size, or a phase such as cicc, ptxas or cc1plus"},
            {"--kernels", NULL,
             "rank kernels; --sort spills, registers, stack, shared, code or occupancy"},
            {"--headers", NULL, "rank headers by the preprocessed text that they bring"},
            {"--templates", NULL, "rank templates and functions by their time; --sort size"},
            {"--rebuilds", NULL,
             "rank headers by the time that touching each would cost; --sort history"},
            {"--trend", NULL,
             "show the history of the project, or of each PATH, and where it stepped up"},
            {"--each", NULL, "with --kernels, give each instantiation of a template its own row"},
            OPTION_FULL_NAMES,
            OPTION_NO_MASK,
            OPTION_BUILD,
            OPTION_DB,
            OPTION_FORMAT,
            {0}},
    .run = report,
};
