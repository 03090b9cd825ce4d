#include "base/version.h"
#include "cli/cli.h"
#include "cli/completions.h"
#include "cli/manual.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_WIDTH = 18 };

void cli_print_usage(void)
{
    puts("nvcc-trace: the profiler for CUDA builds\n"
         "\n"
         "Record a build:\n"
         "  nvcc-trace make -j8               a whole build, unchanged; also ninja, cmake --build\n"
         "  nvcc-trace NVCC-ARGUMENTS         in place of nvcc: CC=nvcc-trace make\n"
         "  nvcc-trace COMPILER ARGUMENTS     as a launcher: CMAKE_CUDA_COMPILER_LAUNCHER\n"
         "\n"
         "Commands:");
    for (const struct cli_command *const *command = cli_commands; *command; command++)
        printf("  %-9s %s\n", (*command)->name, (*command)->summary);
    puts("\n'nvcc-trace help COMMAND' gives a command's options and an example.");
}

static void print_option(const struct cli_option *option)
{
    const char *usage =
        option->value ? text_format("%s %s", option->name, option->value) : option->name;
    if (strlen(usage) > OPTION_WIDTH) {
        printf("  %s\n", usage);
        usage = "";
    }
    printf("  %-*s %s\n", OPTION_WIDTH, usage, option->help);
}

void cli_print_help(const struct cli_command *command)
{
    printf("nvcc-trace %s%s%s%s\n\n%s\n\n", command->name, command->options ? " [OPTION...]" : "",
           command->operands ? " " : "", text_or(command->operands, ""), command->summary);
    for (const struct cli_option *option = command->options; option && option->name; option++)
        print_option(option);
    printf("%sExample: %s\n", command->options ? "\n" : "", command->example);
}

static int help(const struct arguments *arguments)
{
    const char *name = arguments->operands.count ? arguments->operands.items[0] : NULL;
    const char *shell = arguments_choice(arguments, "--completions", COMPLETIONS_SHELLS, NULL);
    bool wants_manual = arguments_value(arguments, "--manual", NULL);
    if (arguments->operands.count + !!shell + wants_manual > 1)
        cli_fail("help takes only one of a command, --manual and --completions");
    if (shell || wants_manual)
        (void)fputs(shell ? completions_script(shell) : manual_page(), stdout);
    else if (!name)
        cli_print_usage();
    else if (cli_find(name))
        cli_print_help(cli_find(name));
    else if (cli_resembles(name))
        cli_fail("there is no command '%s'; did you mean '%s'?", name, cli_resembles(name));
    else
        cli_fail("there is no command '%s'; 'nvcc-trace help' lists them", name);
    return EXIT_SUCCESS;
}

static int version(const struct arguments *arguments)
{
    (void)arguments;
    puts("nvcc-trace " RELEASE_VERSION);
    return EXIT_SUCCESS;
}

const struct cli_command command_help = {
    .name = "help",
    .operands = "[COMMAND]",
    .summary = "Describe the commands, or one of them",
    .example = "nvcc-trace help report",
    .options = (const struct cli_option[]){{"--manual", NULL, "print the man page, for 'man -l -'"},
                                           {"--completions", COMPLETIONS_SHELLS,
                                            "print the script for tab completion in this shell"},
                                           {0}},
    .run = help,
};

const struct cli_command command_version = {
    .name = "version",
    .summary = "Print the version of nvcc-trace (--version prints nvcc's)",
    .example = "nvcc-trace version",
    .run = version,
};
