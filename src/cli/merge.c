#include "store/merge.h"

#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "cli/reader.h"
#include "store/read.h"
#include "store/salvage.h"
#include "store/spool.h"

#include <stdlib.h>

struct input_file {
    const char *name, *path;
    struct salvage salvage; /* Its database is NULL unless the file is damaged. */
};

static struct input_file check_input(const char *name, const char *target, bool salvages)
{
    struct input_file input = {name, path_absolute(name), {0}};
    if (file_size(input.path) > CLI_LARGE_BYTES)
        cli_progress("Checking %s", name);
    const struct db *checked = store_check_input(input.path);
    if (salvages && checked->error_code == SQLITE_CORRUPT) {
        if (file_same(input.path, target))
            cli_fail("%s cannot be saved into itself; name a new file in --db", name);
        input.salvage = salvage_read(input.path);
        if (input.salvage.db->error)
            cli_fail("nothing of %s can be read (%s); %s was not changed", name,
                     input.salvage.db->error, path_shown(target));
    } else if (checked->error) {
        cli_fail("cannot merge %s: %s; %s was not changed", name,
                 store_describe_error(checked, input.path), path_shown(target));
    }
    return input;
}

static void merge_input(struct reader *reader, struct db *db, const struct input_file *input,
                        struct table *rows)
{
    struct store_totals before = store_count(db);
    struct strings waiting = spool_list(input->path);
    if (file_size(input->path) > CLI_LARGE_BYTES)
        cli_progress("Merging %s", input->name);
    if (input->salvage.db)
        store_merge_open(db, input->salvage.db);
    else if (!file_same(input->path, reader->path))
        store_merge(db, input->path);
    spool_take_in(db, &waiting, false);
    if (db->error)
        cli_fail("cannot merge %s into %s: %s; merging again is safe", input->name, reader->path,
                 db->error);
    struct store_totals after = store_count(db);
    table_add(rows,
              VALUES(as_text(input->path), as_count(after.builds - before.builds),
                     as_count(after.calls - before.calls), as_count(input->salvage.db != NULL)));
}

static void say_what_was_saved(struct document *document, const struct input_file *input)
{
    if (input->salvage.db)
        document_say(document,
                     "%s is damaged. %s could be read whole, and %lld only in part, which were "
                     "left out. More may be missing without a trace.",
                     input->name, quantity_of(store_count(input->salvage.db).calls, "call"),
                     (long long)input->salvage.lost_calls);
}

static int merge(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, PLAIN_FORMATS);
    if (!arguments->operands.count)
        cli_fail("merge needs the files to take in, as in 'nvcc-trace merge --db all.db job-*.db'");
    struct {
        LIST_OF(struct input_file);
    } files = {0};
    FOR_EACH (name, &arguments->operands)
        *LIST_ADD(&files) =
            check_input(*name, reader.path, arguments_value(arguments, "--salvage", NULL));
    struct db *db = store_open_for_merging(reader.path);
    if (db->error)
        cli_fail("cannot write %s: %s", reader.path, store_describe_error(db, reader.path));
    struct store_totals before = store_count(db);
    struct table *inputs = table_new("path new_builds new_calls is_damaged");
    FOR_EACH (file, &files)
        merge_input(&reader, db, file, inputs);
    struct store_totals after = store_count(db);
    document_lead(&reader.document, "Added %s; %s now holds %s.",
                  quantity_of(after.calls - before.calls, "call"), path_shown(reader.path),
                  quantity_of(after.builds, "build"));
    document_add_table(&reader.document, "inputs", inputs,
                       "new_builds=new builds,new_calls=new calls,path=from");
    FOR_EACH (file, &files)
        say_what_was_saved(&reader.document, file);
    db_close(db);
    /* Opening it for answers also stores the series of the builds that came. */
    reader_open(&reader, arguments);
    reader_finish(&reader);
    return EXIT_SUCCESS;
}

const struct cli_command command_merge = {
    .name = "merge",
    .operands = "FILE...",
    .summary = "Add the databases of other jobs and machines to this one",
    .example = "nvcc-trace merge --db all.db job-1.db job-2.db",
    .options =
        (const struct cli_option[]){
            {"--db", "FILE", "the database to add to, in place of NVCC_TRACE_DB or the default"},
            {"--salvage", NULL,
             "take what is still whole from a damaged file, in place of refusing it"},
            OPTION_FORMAT,
            {0}},
    .run = merge,
};
