#include "store/prune.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/quantity.h"
#include "cli/reader.h"
#include "record/build.h"
#include "store/damage.h"
#include "store/format.h"
#include "store/functions.h"
#include "store/read.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_ROWS = 10 };

static double cutoff_of(const char *text)
{
    struct tm date = {.tm_isdst = -1};
    const char *rest = text ? strptime(text, "%Y-%m-%d", &date) : NULL;
    double seconds;
    if (!text)
        return UNKNOWN;
    int day = date.tm_mday;
    if (rest && !*rest && mktime(&date) > 0 && date.tm_mday != day)
        cli_fail("--older-than %s is not a day of the calendar", text);
    if (rest && !*rest && (double)mktime(&date) > clock_unix())
        cli_fail("--older-than %s lies in the future, and would delete every build", text);
    if (rest && !*rest && mktime(&date) > 0)
        return (double)mktime(&date);
    /* Whoever types 90 or 6m means days and months, and would lose everything to seconds. */
    if (strchr("0123456789.mM", text[strlen(text) - 1]) || !quantity_parse_seconds(text, &seconds))
        cli_fail("--older-than needs an age such as 12h, 90d, 8w or 2y, or a date such as "
                 "2026-01-31, not '%s'",
                 text);
    return seconds < clock_unix() ? clock_unix() - seconds : 0;
}

static struct prune_limits limits_of(const struct arguments *arguments)
{
    struct prune_limits limits = {cutoff_of(arguments_value(arguments, "--older-than", NULL)),
                                  arguments_count(arguments, "--max-builds", UNKNOWN),
                                  arguments_bytes(arguments, "--max-size", UNKNOWN),
                                  leader_build_goes_on};
    if (limits.ended_before < 0 && limits.builds < 0 && limits.bytes < 0)
        cli_fail("prune deletes nothing unasked; give --older-than AGE, --max-builds N or "
                 "--max-size SIZE");
    return limits;
}

static void describe(struct reader *reader, struct db *db, const struct prune_result *result,
                     int64_t before_bytes, bool is_dry)
{
    const struct table *deleted = result->deleted;
    int64_t calls = 0, after_bytes = prune_size_of(db);
    int64_t left = result->builds_left;
    FOR_EACH_ROW (row, deleted)
        calls += table_cell(deleted, row, "calls")->integer;
    if (deleted->rows.count)
        document_lead(&reader->document, "%s %s with %s, leaving %lld: from %s to %s.",
                      is_dry ? "Would delete" : "Deleted",
                      quantity_of((long long)deleted->rows.count, "build"),
                      quantity_of(calls, "call"), (long long)left,
                      quantity_bytes((double)before_bytes), quantity_bytes((double)after_bytes));
    else
        document_lead(&reader->document, "Nothing to delete: %s in %s.", quantity_of(left, "build"),
                      quantity_bytes((double)after_bytes));
    struct table *summary =
        table_new("dry_run builds calls builds_left before_bytes after_bytes builds_going_on");
    table_add(summary, VALUES(as_count(is_dry), as_count((int64_t)deleted->rows.count),
                              as_count(calls), as_count(left), as_count(before_bytes),
                              as_count(after_bytes), as_count(result->builds_going_on)));
    document_add_object(&reader->document, "summary", summary);
    document_add_table(&reader->document, "builds", deleted, NULL);
    document_add_table(&reader->document, NULL, table_head(deleted, USUAL_ROWS),
                       "id=build,started_at=started,calls,git_branch=branch,label");
    if (deleted->rows.count > USUAL_ROWS)
        document_say(&reader->document, "And %zu more, up to %s.", deleted->rows.count - USUAL_ROWS,
                     quantity_date(table_number(deleted, deleted->rows.count - 1, "started_at")));
}

static void add_remarks(struct reader *reader, struct db *db, const struct prune_result *result,
                        int64_t most_bytes)
{
    if (result->forgotten_outputs > 0)
        document_say(&reader->document,
                     "With them go all records of %s still on disk, which reports and checks miss "
                     "until the next rebuild.",
                     quantity_of(result->forgotten_outputs, "output"));
    if (result->builds_going_on)
        document_say(&reader->document, "Kept %s that may still be running.",
                     quantity_of(result->builds_going_on, "build"));
    if (most_bytes >= 0 && prune_size_of(db) > most_bytes)
        document_say(&reader->document,
                     "That is still over %s, since the newest build always stays.",
                     quantity_bytes((double)most_bytes));
}

static int prune(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, PLAIN_FORMATS);
    struct prune_limits limits = limits_of(arguments);
    bool is_dry = arguments_value(arguments, "--dry-run", NULL);
    reader_need_file(&reader, arguments);
    struct db *db = store_open_for_reading(reader.path);
    if (db->error)
        cli_fail("%s", store_explain_error(db, reader.path));
    int64_t before_bytes = prune_size_of(db);
    if (before_bytes > CLI_LARGE_BYTES)
        cli_progress("Pruning %s%s of records", is_dry ? "a copy of " : "",
                     quantity_bytes((double)before_bytes));
    /* The same work on a copy gives the very sizes that the real thing would. */
    if (is_dry) {
        db = db_copy(db);
    } else if (file_size(reader.path) > 0) {
        db_close(db);
        db = store_open_for_writing(reader.path, STORE_SHARED, STORE_READER_WAIT_MS);
    }
    /* Pruning rewrites the file. */
    damage_check(db);
    damage_note_home(db);
    if (!db->error)
        store_add_functions(db);
    struct prune_result result = prune_to(db, limits);
    if (db->error)
        cli_fail("cannot prune %s: %s", reader.path, store_describe_error(db, reader.path));
    describe(&reader, db, &result, before_bytes, is_dry);
    add_remarks(&reader, db, &result, limits.bytes);
    db_close(db);
    reader_finish(&reader);
    return EXIT_SUCCESS;
}

const struct cli_command command_prune = {
    .name = "prune",
    .summary = "Delete old builds, by age, count or the size of the database",
    .example = "nvcc-trace prune --older-than 90d --dry-run",
    .options =
        (const struct cli_option[]){
            {"--older-than", "AGE",
             "delete builds older than 12h, 90d, 8w, 2y or a date, 2026-01-31"},
            {"--max-builds", "N", "delete all but the newest N builds"},
            {"--max-size", "SIZE", "delete the oldest builds until the file fits, as in 500MB"},
            {"--dry-run", NULL, "only say what would be deleted"},
            OPTION_DB,
            OPTION_FORMAT,
            {0}},
    .run = prune,
};
