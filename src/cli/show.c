#include "cli/one_file.h"
#include "report/file.h"

#include <stdlib.h>

enum { USUAL_HISTORY = 10 };

static int show(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, PLAIN_FORMATS);
    int64_t history = reader_limit(&reader, arguments, USUAL_HISTORY);
    reader_show_secrets_in_text(&reader);
    one_file_select(&reader, arguments);
    file_report(&reader.document, reader.scope, history);
    document_next(&reader.document,
                  text_format("explain %s", text_shell_word(arguments->operands.items[0])),
                  "why it takes this long");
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
            OPTION_NO_MASK,
            OPTION_BUILD,
            OPTION_DB,
            OPTION_FORMAT,
            {0}},
    .run = show,
};
