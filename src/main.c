/* Decides from the first argument alone: a command, a build, a compiler, or nvcc's arguments. */
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/words.h"
#include "cli/cli.h"
#include "cuda/find_nvcc.h"
#include "shims/event.h"
#include "trace/call.h"
#include "trace/preload.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct strings after_first(struct strings words)
{
    return (struct strings){words.items + 1, words.count - 1, 0};
}

static _Noreturn void trace(struct invocation call)
{
    trace_call(&call);
}

/* As a launcher we may be handed any compiler or wrapper script, by its path. nvcc takes no
 * input without a known suffix, so this takes nothing away from it. */
static bool is_other_program(const char *word)
{
    if (!strchr(word, '/') || text_contains(path_base(word), ".so.") || command_language_of(word) ||
        text_among(path_suffix(word), ".o .obj .a .so .lib .cubin") || !file_is_program(word))
        return false;
    const char *start = file_read(word, SELFMAG).data;
    return text_starts(start, ELFMAG) || text_starts(start, "#!");
}

#define QUESTIONS "--version -V -v -E -M* --help -dump* -print* --print* --list*"

/* Such as mpicxx or nvcc_wrapper. Other programs on PATH are more likely a mistyped command. */
static bool is_compiler_on_path(const struct strings *words)
{
    const char *name = words->items[0];
    if (*name == '-' || strchr(name, '/') || file_exists(name) || !process_find(name))
        return false;
    return words_have(words, QUESTIONS) || (words_have(words, "-c -dc -o") &&
                                            invocation_of_launcher(words).role != PROGRAM_UNKNOWN);
}

static bool names_an_object(const struct strings *words)
{
    FOR_EACH (word, words)
        if (text_among(path_suffix(*word), ".a .o") && file_exists(*word))
            return true;
    return false;
}

/* A script that is given nothing to work on, and is asked nothing, is a build. */
static int launch_other_program(const struct strings *words)
{
    struct invocation call = invocation_of_launcher(words);
    if (call.role == PROGRAM_UNKNOWN && text_starts(file_read(call.path, 2).data, "#!") &&
        !words_have(words, QUESTIONS) && !names_an_object(words))
        return cli_run(&command_run, words);
    trace(call);
}

static void refuse_mistyped_command(const struct strings *words)
{
    const char *word = words->items[0];
    if (text_among(word, "--db --db=* --label --label=* --format --format=* --memory --memory=*"))
        cli_fail("%s follows a command, as in 'nvcc-trace report --db FILE' or 'nvcc-trace run "
                 "--label NAME -- make'",
                 word);
    if (*word == '-' || *word == '@' || strpbrk(word, "./") || file_exists(word))
        return;
    if (cli_resembles(word))
        cli_fail("'%s' is no command; did you mean '%s'?", word, cli_resembles(word));
    cli_fail("'%s' is no command, compiler or file; see 'nvcc-trace help', or trace it with "
             "'nvcc-trace run -- %s'",
             word, strings_join(words, " "));
}

/* Makefiles look for options in `$(NVCC) --help`, so they get nvcc's after ours. */
static void answer_help(void)
{
    cli_print_usage();
    if (isatty(STDOUT_FILENO) || !find_nvcc(false).path)
        exit(EXIT_SUCCESS);
    (void)fflush(stdout);
}

int main(int argc, char **argv)
{
    restart_arrive();
    struct strings words = {0};
    strings_add_all(&words, argc ? (const char *const *)argv + 1 : NULL);
    if (argc && text_equal(path_base(argv[0]), "nvcc"))
        trace(invocation_of_nvcc(&words));
    if (words.count && getenv(ENV_ARGV0))
        trace(invocation_of_launcher(&words));
    while (words.count && text_equal(path_base(words.items[0]), "nvcc-trace"))
        words = after_first(words);
    if (!words.count) {
        cli_print_usage();
        return EXIT_WRONG_USE;
    }

    const char *first = words.items[0];
    struct strings rest = after_first(words);
    enum program_role role = *first == '-' ? PROGRAM_UNKNOWN : program_role(first);
    if (cli_find(first))
        return cli_run(cli_find(first), &rest);
    if (text_equal(first, "--") && rest.count)
        trace(invocation_of_launcher(&rest));
    /* As a launcher for links we also get `cmake -E rm`, which is no build. */
    if (role == PROGRAM_BUILD_TOOL && text_equal(rest.items[0], "-E"))
        trace(invocation_of_launcher(&words));
    if (role == PROGRAM_BUILD_TOOL)
        return cli_run(&command_run, &words);
    if (role != PROGRAM_UNKNOWN && role <= PROGRAM_CACHE)
        trace(invocation_of_launcher(&words));
    if (is_other_program(first))
        return launch_other_program(&words);
    if (is_compiler_on_path(&words))
        trace(invocation_of_launcher(&words));
    if (!rest.count && text_among(first, "--help -h") && !trace_is_disabled())
        answer_help();
    refuse_mistyped_command(&words);
    trace(invocation_of_nvcc(&words));
}
