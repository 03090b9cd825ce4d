/* Reads a command line as nvcc does. */
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/words.h"
#include "cuda/command.h"
#include "cuda/options.h"

#include <stdlib.h>
#include <string.h>

#define INPUT_SUFFIXES \
    ".cu .cup .c .cc .cxx .cpp .i .ii .s .S .o .obj .a .lib .so .res .ptx .cubin .fatbin .ltoir"

static const struct command_mode modes[] = {
    {"-V -h -dryrun -code-ls -arch-ls", KIND_QUERY, NULL},
    {"-clean -fdevice-syntax-only", KIND_OTHER, NULL},
    {"-E -M -MM", KIND_PREPROCESS, NULL},
    {"-dlink", KIND_DEVICE_LINK, "a_dlink.o"},
    {"-c -dc -dw", KIND_COMPILE, ".o"},
    {"-cubin", KIND_COMPILE, ".cubin"},
    {"-fatbin", KIND_COMPILE, ".fatbin"},
    {"-ptx", KIND_COMPILE, ".ptx"},
    {"-optix-ir", KIND_COMPILE, ".optixir"},
    {"-ltoir", KIND_COMPILE, ".ltoir"},
    {"-cuda", KIND_COMPILE, ".cu.cpp.ii"},
    {"-lib", KIND_ARCHIVE, "a.a"},
    {0},
};

static const struct {
    const char *variable, *option;
} step_variables[] = {
    {"CUDAFE_FLAGS", "-Xcudafe"}, {"NVVM_FLAGS", "-Xcicc"},     {"PTXAS_FLAGS", "-Xptxas"},
    {"OCG_FLAGS", "-Xptxas"},     {"NVLINK_FLAGS", "-Xnvlink"},
};

struct parser {
    struct command command;
    struct strings inputs;
    int depth, files_read;
    bool in_variable;
};

static void parse_words(struct parser *parser, const struct strings *words, const char *origin);

static void parse_file(struct parser *parser, const char *path)
{
    bool allowed = parser->depth < WORDS_FILE_DEPTH && parser->files_read++ < WORDS_FILE_COUNT;
    struct bytes text = allowed ? file_read(path, WORDS_FILE_SIZE) : (struct bytes){0};
    if (!text.data || text.size == WORDS_FILE_SIZE) {
        parser->command.incomplete = true;
        return;
    }
    struct strings words = words_split(text.data, WORDS_BLANKS, "\"");
    parser->depth++;
    parse_words(parser, &words, path_canonical(path));
    parser->depth--;
}

static void add_flag(struct command *command, const struct option_rule *rule, const char *value,
                     const char *origin)
{
    bool attaches = rule->traits & OPTION_ATTACHED;
    const char *spelling =
        value ? text_format("%s%s%s", rule->name, attaches ? "" : "=", value) : rule->name;
    *LIST_ADD(&command->flags) = (struct flag){rule->name, value, spelling, origin, rule->traits};
}

/* Quotes keep a comma inside a macro's value, and are part of that value. */
static struct strings split_macros(const char *value)
{
    struct strings macros = {0};
    struct buffer macro = {0};
    for (bool is_quoted = false; *value; value++) {
        is_quoted ^= *value == '"';
        if (*value == ',' && !is_quoted) {
            strings_add(&macros, buffer_text(&macro));
            macro = (struct buffer){0};
            continue;
        }
        value += *value == '\\' && value[1];
        buffer_add_char(&macro, *value);
    }
    strings_add(&macros, buffer_text(&macro));
    return macros;
}

static struct strings split_list(const struct option_rule *rule, const char *value)
{
    if (text_equal(rule->name, "-D"))
        return split_macros(value);
    struct strings parts = words_split(value, ",", "\"");
    if (!text_starts(rule->name, "-X"))
        return parts;
    /* nvcc pastes these into a shell command, which splits them again. */
    return words_split(strings_join(&parts, " "), WORDS_BLANKS, "\"'");
}

static void add_option(struct parser *parser, const struct option_rule *rule, const char *value,
                       const char *origin)
{
    struct command *command = &parser->command;
    command->needs_nvcc |= !(rule->traits & OPTION_GCC_TOO) && !parser->in_variable;
    command->looks_foreign |= !value != !(rule->traits & OPTION_VALUE) ||
                              (rule->accepts && !text_among(value, rule->accepts));
    if (!value || !(rule->traits & OPTION_LIST)) {
        add_flag(command, rule, value, origin);
        return;
    }
    struct strings parts = split_list(rule, value);
    FOR_EACH (part, &parts) {
        add_flag(command, rule, *part, origin);
        if (text_equal(rule->name, "-optf"))
            parse_file(parser, *part);
    }
}

static void parse_words(struct parser *parser, const struct strings *words, const char *origin)
{
    FOR_EACH_WORD (word, words) {
        if (**word != '-' || !(*word)[1]) {
            strings_add(&parser->inputs, *word);
            continue;
        }
        const char *value;
        const struct option_rule *rule = option_find(*word, &value);
        struct command *command = &parser->command;
        struct given_option given = {.first_flag = command->flags.count};
        strings_add(&given.words, *word);
        if (rule && rule->traits & OPTION_VALUE && !value && word[1] &&
            !(rule->traits & OPTION_MAY_BE_BARE && *word[1] == '-'))
            strings_add(&given.words, value = *++word);
        if (rule)
            add_option(parser, rule, value, origin);
        else
            *LIST_ADD(&command->flags) = (struct flag){.spelling = *word, .origin = origin};
        command->looks_foreign |= !rule;
        given.flag_count = command->flags.count - given.first_flag;
        if (given.flag_count && !(rule && text_equal(rule->name, "-optf")))
            *LIST_ADD(&command->given) = given;
    }
}

static void parse_variable(struct parser *parser, const char *name)
{
    struct strings words = words_split(getenv(name), WORDS_BLANKS, "\"");
    parser->in_variable = true;
    parse_words(parser, &words, name);
    parser->in_variable = false;
}

static const char *value_of(const struct command *command, const char *name)
{
    const struct flag *flag = command_flag(command, name);
    return flag ? flag->value : NULL;
}

/* A device link can stop short of an object, and then -odir does not move its output. */
static const char *output_of(const struct command *command)
{
    const struct flag *stop = command_flag(command, "-cubin -fatbin -ptx");
    if (command_flag(command, "-o") || !stop || !command_flag(command, "-dlink"))
        return value_of(command, "-o");
    return text_format("a_dlink.%s", text_equal(stop->name, "-ptx") ? "lto.ptx" : stop->name + 1);
}

struct command command_parse_nvcc(const struct strings *arguments)
{
    struct parser parser = {0};
    parse_variable(&parser, "NVCC_PREPEND_FLAGS");
    parse_words(&parser, arguments, ORIGIN_COMMAND_LINE);
    parse_variable(&parser, "NVCC_APPEND_FLAGS");

    struct command *command = &parser.command;
    const char *language = value_of(command, "-x");
    FOR_EACH (word, &parser.inputs) {
        command_add_input(command, *word, language);
        command->looks_foreign |= !text_among(path_suffix(*word), INPUT_SUFFIXES);
    }
    command->looks_foreign |= !parser.inputs.count;
    command->output = output_of(command);
    command->output_folder = value_of(command, "-odir");
    command_choose_mode(command, modes);
    return *command;
}

struct strings command_spellings(const char *text)
{
    struct parser parser = {.depth = WORDS_FILE_DEPTH};
    struct strings words = words_split(text, WORDS_BLANKS, "\"'"), spellings = {0};
    parse_words(&parser, &words, ORIGIN_COMMAND_LINE);
    FOR_EACH (flag, &parser.command.flags)
        strings_add(&spellings, flag->spelling);
    return spellings;
}

static void add_step_flags(struct command *command, const char *option, const char *text,
                           const char *origin)
{
    const char *no_value;
    struct strings words = words_split(text, WORDS_BLANKS, "\"'");
    FOR_EACH (word, &words)
        if (**word != '$')
            add_flag(command, option_find(option, &no_value), *word, origin);
}

void command_add_step_flags(struct command *command, const char *profile)
{
    struct strings lines = strings_split(file_read_text(profile), "\r\n");
    for (size_t i = 0; i < COUNT_OF(step_variables); i++) {
        const char *variable = step_variables[i].variable, *option = step_variables[i].option;
        add_step_flags(command, option, getenv(variable), variable);
        FOR_EACH (line, &lines) {
            const char *rest = text_after(*line + strspn(*line, " \t"), variable);
            if (rest && strspn(rest, " \t+?="))
                add_step_flags(command, option, rest + strspn(rest, " \t+?="), profile);
        }
    }
}
