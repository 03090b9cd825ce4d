#include "size/size.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/utf8.h"
#include "cli/reader.h"
#include "size/records.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { USUAL_ROWS = 20, LARGEST_REUSED_BYTES = 16 << 20 };

static double next_progress_at;
static bool shows_progress;

/* One line that is written over, and only once the wait can be felt. */
static void show_progress(const char *file, double share)
{
    static const double INTERVAL_S = 0.1;
    double now = clock_monotonic();
    if (now < next_progress_at)
        return;
    if (next_progress_at > 0) {
        (void)fprintf(stderr, "\r\033[K%3.0f%% read: %.60s", 100 * share,
                      utf8_printable(path_base(file)));
        shows_progress = true;
    }
    next_progress_at = now + INTERVAL_S;
}

static scan_progress *progress_for_terminal(void)
{
    return isatty(STDERR_FILENO) && !text_equal(text_from_env("TERM"), "dumb") ? show_progress
                                                                               : NULL;
}

static void end_reading(const char *error)
{
    if (shows_progress)
        (void)fputs("\r\033[K", stderr);
    if (error)
        cli_fail("%s", error);
}

static struct size_request request_of(const struct reader *reader,
                                      const struct arguments *arguments)
{
    const char *by = arguments_choice(arguments, "--by", SIZE_GROUPINGS, NULL);
    bool each = arguments_value(arguments, "--each", NULL);
    bool compares = arguments_value(arguments, "--baseline", NULL);
    struct size_request request = {.is_overview = !by && !each,
                                   .limit = reader_limit(reader, arguments, USUAL_ROWS)};
    struct strings names = strings_split(SIZE_GROUPINGS, "|");
    FOR_EACH (name, &names)
        if (text_equal(*name, by))
            request.grouping = (enum size_grouping)(name - names.items);
    if (each && text_among(by, "template file origin"))
        cli_fail("--each goes with --by arch, kind or kernel");
    if (each && compares && request.grouping == SIZE_BY_KERNEL)
        cli_fail("--by kernel --each does not go with --baseline");
    if (each || (compares && !by))
        request.grouping = request.grouping == SIZE_BY_KERNEL ? SIZE_BY_SYMBOL : SIZE_BY_PART;
    return request;
}

static bool names_records(const struct arguments *arguments)
{
    return arguments_value(arguments, "--db", arguments_value(arguments, "--build", NULL));
}

/* The operands are files to read here, and not paths that narrow the scope. */
static void select_records(struct reader *reader, struct arguments arguments)
{
    arguments.operands = (struct strings){0};
    reader_open(reader, &arguments);
    reader_select(reader, &arguments);
}

static void report_records(struct reader *reader, const struct arguments *arguments,
                           struct inventory *inventory, const struct size_request *request)
{
    select_records(reader, *arguments);
    inventory->wants_digests = request->is_overview || request->grouping == SIZE_BY_FILE;
    end_reading(records_take_inventory(inventory, reader->scope, progress_for_terminal()));
    if (inventory->wants_digests)
        records_name_sources(inventory, reader->scope);
    size_report(&reader->document, inventory, request);
    reader_describe_scope(reader);
    reader_lead_with_failure(reader);
}

/* Files need no database, so one that was not asked for is only used where it can be read. */
static void report_files(struct reader *reader, const struct arguments *arguments,
                         struct inventory *inventory, const struct size_request *request)
{
    bool needs_records = names_records(arguments);
    inventory->wants_digests =
        needs_records || (request->grouping == SIZE_BY_FILE && file_exists(reader->path));
    end_reading(scan_files(inventory, &arguments->operands, progress_for_terminal()));
    if (needs_records) {
        select_records(reader, *arguments);
        records_name_sources(inventory, reader->scope);
    } else if (inventory->wants_digests) {
        struct history *history = history_open(reader->path, 0);
        history->is_from_elsewhere = true;
        if (!history->db->error)
            records_name_sources(inventory, scope_of_tree(history));
        if (history->db->error)
            strings_add(&inventory->notes,
                        text_format("No source is named, as %s cannot be read.", reader->path));
        history_close(history);
    }
    size_report(&reader->document, inventory, request);
}

static void compare_files(struct reader *reader, const struct arguments *arguments,
                          const struct strings *baselines, const struct size_request *request)
{
    if (!arguments->operands.count)
        cli_fail("--baseline needs a file to compare with it; 'nvcc-trace diff' compares builds");
    if (names_records(arguments) || arguments_value(arguments, "--exact", NULL))
        cli_fail("--baseline does not go with --db, --build or --exact");
    struct inventory before = {0}, after = {0};
    end_reading(scan_files(&before, baselines, progress_for_terminal()));
    end_reading(scan_files(&after, &arguments->operands, progress_for_terminal()));
    size_compare(&reader->document, &before, &after, request);
}

static int size(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, PLAIN_FORMATS);
    struct size_request request = request_of(&reader, arguments);
    struct strings baselines = arguments_values(arguments, "--baseline");
    struct inventory inventory = {0};
    /* Only the overview and JSON show what compression would save. */
    if (arguments_value(arguments, "--exact", NULL))
        inventory.compression.effort = EFFORT_EXACT;
    else if (text_equal(reader.format, "json") ||
             (request.is_overview && !text_equal(reader.format, "csv")))
        inventory.compression.effort = EFFORT_QUICK;
    /* Otherwise each unpacked entry would get its pages from the kernel anew. */
    mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED_BYTES);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGEST_REUSED_BYTES);
    if (baselines.count)
        compare_files(&reader, arguments, &baselines, &request);
    else if (arguments->operands.count)
        report_files(&reader, arguments, &inventory, &request);
    else
        report_records(&reader, arguments, &inventory, &request);
    reader_finish(&reader);
    return EXIT_SUCCESS;
}

const struct cli_command command_size = {
    .name = "size",
    .operands = "[FILE...]",
    .summary = "Tell what makes a library or a wheel big; by default the recorded binaries",
    .example = "nvcc-trace size solver.o --by template",
    .options =
        (const struct cli_option[]){
            {"--by", SIZE_GROUPINGS, "what a row is; by default an architecture, with an overview"},
            OPTION_FULL_NAMES,
            {"--each", NULL, "give each kind or kernel a row for each architecture"},
            {"--baseline", "FILE", "explain the change from this file or folder"},
            {"--exact", NULL, "measure compression on every entry, in place of a sample"},
            {"--limit", "N", "show N rows and sum the rest; by default 20, or all in JSON and CSV"},
            OPTION_BUILD,
            OPTION_DB,
            OPTION_FORMAT,
            {0}},
    .run = size,
};
