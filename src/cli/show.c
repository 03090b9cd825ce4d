#include "analyze/file.h"
#include "base/path.h"
#include "base/suggest.h"
#include "cli/reader.h"

#include <stdlib.h>

enum { USUAL_HISTORY = 10, NAMED_CANDIDATES = 5 };

static _Noreturn void fail_for_unknown(struct reader *reader, const char *file)
{
    struct table *known = db_query(
        reader->db, "SELECT DISTINCT base_name(source) AS name FROM target WHERE source NOT NULL",
        NO_VALUES);
    struct strings names = {0};
    FOR_EACH_ROW (row, known)
        strings_add(&names, table_text(known, row, "name"));
    const char *hint = strings_contain(&names, file) ? "" : suggest_hint(path_base(file), &names);
    cli_fail("no compile of '%s' is recorded in %s%s", file,
             reader->scope.build_id ? reader->scope.description : reader->path,
             *hint         ? hint
             : names.count ? "; 'nvcc-trace report' lists the files"
                           : "; record a build with 'nvcc-trace make'");
}

static int show(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, PLAIN_FORMATS);
    int64_t history = reader_limit(&reader, arguments, USUAL_HISTORY);
    if (arguments->operands.count != 1)
        cli_fail("show needs one source or output, as in 'nvcc-trace show src/solver.cu'");
    const char *file = arguments->operands.items[0];
    reader_open(&reader, arguments);
    reader_select(&reader, arguments, (struct scope_request){.file = file});
    if (!reader.scope.count)
        fail_for_unknown(&reader, file);
    struct strings candidates = file_candidates(reader.db);
    if (candidates.count > 1)
        cli_fail("'%s' could be %s; give more of its path", file,
                 strings_sample(&candidates, NAMED_CANDIDATES));
    file_report(&reader.document, reader.db, history);
    reader_finish(&reader);
    return EXIT_SUCCESS;
}

const struct cli_command command_show = {
    .name = "show",
    .operands = "FILE",
    .summary = "Show one source's or output's steps, flags and history",
    .example = "nvcc-trace show src/solver.cu",
    .options =
        (const struct cli_option[]){
            {"--limit", "N", "show N earlier compiles; by default 10, or all in JSON"},
            OPTION_BUILD,
            OPTION_DB,
            OPTION_FORMAT,
            {0}},
    .run = show,
};
