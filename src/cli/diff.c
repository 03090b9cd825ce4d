#include "compare/diff.h"

#include "cli/sides.h"
#include "experiment/sass.h"

#include <stdlib.h>

enum { USUAL_ROWS = 10 };

static void compare_instructions(struct reader *reader, const struct comparison *comparison,
                                 const char *kernel, int64_t limit)
{
    FOR_EACH (pair, &comparison->pairs) {
        struct sass_choice choice = sass_choose(pair->before, pair->after, kernel);
        if (!choice.name)
            continue;
        const char *error = sass_report(&reader->document, &choice, limit, cli_progress);
        if (error)
            cli_fail("%s", error);
        return;
    }
    cli_fail("no kernel called '%s' is in both builds for one architecture; 'nvcc-trace report "
             "--kernels --each' lists them",
             kernel);
}

static int diff(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, PLAIN_FORMATS);
    int64_t limit = reader_limit(&reader, arguments, USUAL_ROWS);
    const struct strings *names = &arguments->operands;
    if (names->count + (arguments_value(arguments, "--build", NULL) != NULL) > 2)
        cli_fail("diff takes two builds at most");
    struct config config = reader_config(&reader, false);
    struct snapshot after = sides_open(
        &reader, names->count == 2 ? names->items[1] : arguments_value(arguments, "--build", NULL));
    struct snapshot before =
        names->count ? sides_open(&reader, names->items[0]) : sides_open_previous(&reader, &after);
    struct comparison comparison = comparison_make(&before, &after, &config.regressions);
    if (!comparison.pairs.count)
        cli_fail("%s and %s have no compiled file in common%s", before.description,
                 after.description, sides_note_on_failure(&after));
    if (arguments_value(arguments, "--sass", NULL))
        compare_instructions(&reader, &comparison, arguments_value(arguments, "--sass", NULL),
                             limit);
    else
        diff_report(&reader.document, &comparison, limit);
    db_close(before.db);
    db_close(after.db);
    reader_finish(&reader);
    return EXIT_SUCCESS;
}

const struct cli_command command_diff = {
    .name = "diff",
    .operands = "[BEFORE [AFTER]]",
    .summary = "Tell why one build is slower than another; each is a build or a database file",
    .example = "nvcc-trace diff cuda-12 cuda-13",
    .options =
        (const struct cli_option[]){
            {"--sass", "KERNEL", "show how this kernel's mix of instructions changed"},
            {"--limit", "N", "show N files, kernels or instructions; by default 10"},
            OPTION_BUILD,
            OPTION_DB,
            OPTION_FORMAT,
            {0}},
    .run = diff,
};
