/* Reads the command lines of host compilers, ptxas, linkers and archivers. */
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/words.h"
#include "cuda/command.h"
#include "cuda/options.h"

#include <string.h>

#define PER_FILE_OPTIONS "-o -MF -MT -MQ -MJ -dumpbase -dumpdir --serialize-diagnostics"
#define LETTER_OPTIONS "-D -U -I -L -l"
#define OTHER_VALUE_OPTIONS                                                                      \
    "-x -include -imacros -isystem -iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore " \
    "-isysroot -imultilib --sysroot -B -T -u -z -e -A -J -Xlinker -Xassembler -Xpreprocessor "   \
    "-Xclang -mllvm -target --param -aux-info -wrapper -specs -include-pch -rpath "              \
    "-Xcuda-ptxas -Xcuda-fatbinary -Xarch_* -Xoffload-linker"

#define PTXAS_VALUE_OPTIONS                                                                \
    "-o --output-file -arch --gpu-name -O --opt-level -maxrregcount --maxrregcount -optf " \
    "--options-file -Ofc --Ofast-compile"

static const struct command_mode modes[] = {
    {"--version --help* -### -dumpversion -dumpfullversion -dumpmachine -dumpspecs -print-* "
     "--print-* -Wl,--version -Wl,-v -Wl,--help",
     KIND_QUERY, NULL},
    {"-E -M -MM", KIND_PREPROCESS, NULL},
    {"-fsyntax-only", KIND_OTHER, NULL},
    {"-S", KIND_COMPILE, ".s"},
    {"-c", KIND_COMPILE, ".o"},
    {0},
};

/* Reads the option at `*word` and leaves `*word` at its last word. */
static struct flag read_flag(const char ***word)
{
    struct flag flag = {.name = **word, .spelling = **word, .origin = ORIGIN_COMMAND_LINE};
    if (text_among(flag.name, PER_FILE_OPTIONS " " LETTER_OPTIONS " " OTHER_VALUE_OPTIONS) &&
        (*word)[1]) {
        flag.value = *++*word;
        flag.spelling = text_format("%s%s%s", flag.name,
                                    text_among(flag.name, LETTER_OPTIONS) ? "" : "=", flag.value);
    } else if (text_among(flag.name, "-o* -x* -D* -U* -I* -L* -l*")) {
        flag.value = flag.name + 2;
        flag.name = text_copy_n(flag.name, 2);
    } else if (text_among(flag.name, "-MF* -MT* -MQ* -MJ*")) {
        flag.value = flag.name + 3;
        flag.name = text_copy_n(flag.name, 3);
    }
    flag.traits = text_among(flag.name, PER_FILE_OPTIONS) ? OPTION_PER_FILE : 0;
    return flag;
}

/* A header is precompiled even without -c. */
static bool is_header(const struct input *input)
{
    return input && (text_ends(input->language, "-header") ||
                     text_among(path_suffix(input->word), HEADER_SUFFIXES));
}

struct command command_parse_host(const struct strings *arguments)
{
    struct command command = {0};
    struct strings words = words_expand_files(arguments);
    const char *language = NULL;
    FOR_EACH_WORD (word, &words) {
        if (**word != '-' || !(*word)[1]) {
            command_add_input(&command, *word, language);
            continue;
        }
        struct flag flag = read_flag(&word);
        if (text_equal(flag.name, "-x"))
            language = text_equal(flag.value, "none") ? NULL : flag.value;
        if (text_equal(flag.name, "-o"))
            command.output = flag.value;
        *LIST_ADD(&command.flags) = flag;
    }
    command_choose_mode(&command, modes);
    if (command.kind == KIND_COMPILE_LINK && is_header(command.inputs.items)) {
        command.kind = KIND_COMPILE;
        command.output = command_flag(&command, "-o")
                             ? command.output
                             : text_format("%s.gch", command.inputs.items->word);
    }
    return command;
}

/* ptxas has no -c of the usual meaning, and takes a source of any name. */
struct command command_parse_ptxas(const struct strings *arguments)
{
    struct command command = {0};
    FOR_EACH_WORD (word, arguments) {
        bool has_file = file_size(*word) >= 0 && !text_starts(*word, "-");
        if (has_file || text_ends(*word, ".ptx") || text_equal(*word, "-")) {
            command_add_input(&command, *word, "ptx");
            continue;
        }
        struct flag flag = {.name = text_copy_n(*word, strcspn(*word, "=")),
                            .spelling = *word,
                            .origin = ORIGIN_COMMAND_LINE};
        if (text_among(*word, PTXAS_VALUE_OPTIONS) && word[1])
            flag.spelling = text_format("%s=%s", flag.name, *++word);
        flag.value = text_after(strchr(flag.spelling, '='), "=");
        flag.traits = text_among(flag.name, "-o --output-file") ? OPTION_PER_FILE : 0;
        *LIST_ADD(&command.flags) = flag;
    }
    const struct flag *output = command_flag(&command, "-o --output-file");
    command.output = output ? output->value : "elf.o";
    bool asks = !command.inputs.count || command_flag(&command, "-V --version -h --help");
    command.kind = asks ? KIND_QUERY : KIND_COMPILE;
    return command;
}

struct command command_parse_linker(const struct strings *arguments)
{
    struct strings words = words_expand_files(arguments);
    const char *output = words_value(&words, "-o --output");
    if (!output && !words_have(&words, "-l* -r"))
        return (struct command){.kind = KIND_QUERY};
    return (struct command){.kind = KIND_LINK, .output = text_or(output, "a.out")};
}

struct command command_parse_archiver(const struct strings *arguments)
{
    struct strings words = words_expand_files(arguments);
    struct command command = {.kind = KIND_QUERY};
    bool has_operation = false;
    FOR_EACH_WORD (word, &words) {
        if (text_among(*word, "--plugin --target") && word[1]) {
            word++;
        } else if (text_starts(*word, "--")) {
            continue;
        } else if (**word == '-' || !has_operation) {
            has_operation = true;
            command.kind = strpbrk(*word, "qr") ? KIND_ARCHIVE : command.kind;
        } else if (!command.output && command.kind == KIND_ARCHIVE) {
            command.output = *word;
        }
    }
    return command;
}
