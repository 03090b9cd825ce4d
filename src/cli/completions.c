#include "cli/completions.h"

#include "base/words.h"
#include "cli/cli.h"
#include "cli/completions.bash.h"
#include "cli/completions.fish.h"
#include "cli/completions.zsh.h"

/* The scripts know no command. They look up what may stand at a place, and get lines of
 * "WORD<tab>DESCRIPTION" or one of these marks. The places are "nvcc-trace", "COMMAND" for its
 * operands, "COMMAND -" for its options, and "COMMAND --OPTION" for an option that takes a value.
 */
#define ANY_FILE ":file"
#define ANY_PROGRAM ":program"
#define ANY_TEXT ":text"

static const struct shell {
    const char *name, *script;
    const char *before_place, *before_lines, *after_lines;
} shells[] = {
    {"bash", completions_bash, "    ", ") printf '%s\\n' ", " ;;\n"},
    {"zsh", completions_zsh, "    ", ") print -rl -- ", " ;;\n"},
    {"fish", completions_fish, "        case ", "\n            printf '%s\\n' ", "\n"},
};

struct writer {
    const struct shell *shell;
    struct buffer cases;
};

static void add_place(struct writer *writer, const char *place, struct strings lines)
{
    const struct shell *shell = writer->shell;
    FOR_EACH (line, &lines)
        *line = text_shell_word(*line);
    buffer_format(&writer->cases, "%s%s%s%s%s", shell->before_place, text_shell_word(place),
                  shell->before_lines,
                  lines.count ? strings_join(&lines, " \\\n                ") : ANY_TEXT,
                  shell->after_lines);
}

static struct strings command_lines(void)
{
    struct strings lines = {0};
    for (const struct cli_command *const *command = cli_commands; *command; command++)
        strings_add(&lines, text_format("%s\t%s", (*command)->name, (*command)->summary));
    return lines;
}

/* `names` is how the help writes a value or the operands, such as "a|b", "N" or "[PATH...]". */
static struct strings value_lines(const char *names)
{
    struct strings words = strings_split(names, " []."), lines = {0};
    if (words.count == 1 && text_contains(names, "|"))
        return strings_split(words.items[0], "|");
    if (words_have(&words, "BUILD BEFORE"))
        lines = strings_split("last last~1", " ");
    if (words_have(&words, "FILE* PATH* DIR* FOLDER* DB* DATABASE* BUILD BEFORE"))
        strings_add(&lines, ANY_FILE);
    return lines;
}

static struct strings operand_lines(const struct cli_command *command)
{
    if (command == &command_help)
        return command_lines();
    return text_contains(command->operands, "COMMAND") ? strings_split(ANY_PROGRAM, " ")
                                                       : value_lines(command->operands);
}

static void add_command(struct writer *writer, const struct cli_command *command)
{
    struct strings options = {0};
    for (const struct cli_option *option = command->options; option && option->name; option++) {
        strings_add(&options, text_format("%s\t%s", option->name, option->help));
        if (option->value)
            add_place(writer, text_format("%s %s", command->name, option->name),
                      value_lines(option->value));
    }
    strings_add(&options, "--help\tdescribe this command");
    add_place(writer, text_format("%s -", command->name), options);
    add_place(writer, command->name, operand_lines(command));
}

const char *completions_script(const char *shell)
{
    struct writer writer = {.shell = shells};
    while (!text_equal(writer.shell->name, shell))
        if (++writer.shell == shells + COUNT_OF(shells))
            return NULL;
    add_place(&writer, "nvcc-trace", command_lines());
    for (const struct cli_command *const *command = cli_commands; *command; command++)
        add_command(&writer, *command);
    return text_replace(writer.shell->script, "# @CASES@\n", buffer_text(&writer.cases));
}
