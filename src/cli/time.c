#include "base/process.h"
#include "cli/reader.h"
#include "experiment/stopwatch.h"

#include <stdlib.h>

enum { USUAL_RUNS = 10, FEWEST_RUNS = 3, MOST_RUNS = 10000 };

static int time_commands(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, PLAIN_FORMATS);
    int runs = arguments_within(arguments, "--runs", USUAL_RUNS, FEWEST_RUNS, MOST_RUNS);
    struct strings commands[2] = {0};
    size_t side = 0;
    FOR_EACH (word, &arguments->operands) {
        if (!side && text_equal(*word, "--"))
            side = 1;
        else
            strings_add(&commands[side], *word);
    }
    for (side = 0; side < 2; side++) {
        if (!commands[side].count)
            cli_fail("time needs two commands, as in 'nvcc-trace time -- old/app -- new/app'");
        if (!process_find(commands[side].items[0]))
            cli_fail("%s: command not found", commands[side].items[0]);
    }
    const char *error = stopwatch_report(&reader.document, commands, (size_t)runs, cli_progress);
    if (error)
        cli_fail("%s", error);
    reader_finish(&reader);
    return EXIT_SUCCESS;
}

const struct cli_command command_time = {
    .name = "time",
    .operands = "-- COMMAND_A -- COMMAND_B",
    .summary = "Compare the run time of two programs, with the GPU's clocks and JIT time",
    .example = "nvcc-trace time --runs 20 -- old/app input.dat -- new/app input.dat",
    .options =
        (const struct cli_option[]){
            {"--runs", "N", "time each N times, in turn; at least 3, by default 10"},
            OPTION_FORMAT,
            {0}},
    .operands_end_options = true,
    .run = time_commands,
};
