/* The input is four texts: arguments, one a line; an options file; a variable; nvcc.profile. */
#include "base/words.h"
#include "cuda/command.h"
#include "cuda/flags.h"
#include "cuda/options.h"
#include "tests/fuzz/harness.h"

#include <string.h>
#include <unistd.h>

static void offer_text(const char *suffix, const char *text)
{
    fuzz_offer_file(suffix, (struct bytes){text, strlen(text)});
}

static void check_command(struct command command)
{
    REQUIRE(names_at(&call_kind_names, (int)command.kind));
    REQUIRE(command_count_sources(&command) <= command.inputs.count);
    FOR_EACH (flag, &command.flags) {
        REQUIRE(flag->spelling[0] == '-' && flag->origin);
        option_effect(flag->spelling);
    }
    FOR_EACH (given, &command.given)
        REQUIRE(given->words.count && given->first_flag + given->flag_count <= command.flags.count);
    const char *output =
        command_output_of(&command, command.inputs.count ? command.inputs.items->word : NULL);
    REQUIRE(!output || *output == '/');
}

static void check_as_step(const struct strings *arguments)
{
    struct effective_flags flags = flags_unknown();
    for (enum phase phase = 0; phase <= PHASE_OTHER; phase++) {
        flags_read_step(&flags, phase, arguments);
        phase_arch(phase, arguments);
        phase_output(phase, arguments);
    }
    REQUIRE(flags.maxrregcount >= 0 && flags.host_opt && flags.ptxas_opt);
    flags_toolkit_version(arguments);
    phase_of("clang", arguments, false);
}

/* What `try` and `repro` write for a shell must come back as the same words. */
static void check_quoting(const struct strings *arguments)
{
    FOR_EACH (word, arguments) {
        struct strings back = words_split(text_shell_word(*word), WORDS_BLANKS, "\"'");
        REQUIRE(strchr(*word, '\\') || (back.count == 1 && text_equal(back.items[0], *word)));
    }
}

void fuzz_one(struct bytes input)
{
    struct strings arguments = strings_split(fuzz_take_text(&input), "\n");
    offer_text(".rsp", fuzz_take_text(&input));
    /* setenv would keep every value that it was ever given. */
    char **inherited = environ;
    environ = (char *[]){text_format("NVCC_APPEND_FLAGS=%s", fuzz_take_text(&input)), NULL};
    offer_text("nvcc.profile", fuzz_take_text(&input));

    struct command command = command_parse_nvcc(&arguments);
    command_add_step_flags(&command, "nvcc.profile");
    environ = inherited;
    check_command(command);
    check_command(command_parse_host(&arguments));
    check_command(command_parse_linker(&arguments));
    check_command(command_parse_archiver(&arguments));
    REQUIRE(command_parse_ptxas(&arguments).flags.count <= arguments.count);
    check_as_step(&arguments);
    check_quoting(&arguments);
}
