#include "cuda/command.h"

#include "base/path.h"
#include "base/text.h"

static const struct {
    const char *language, *suffixes;
} languages[] = {
    {"cuda", ".cu .cup"},       {"ptx", ".ptx"},
    {"c", ".c .i .h"},          {"c++", ".cc .cp .cxx .cpp .CPP .c++ .C .ii .hh .hpp .hxx .cppm"},
    {"assembler", ".s .S .sx"}, {"fortran", ".f .F .for .f90 .F90 .f95 .F95 .f03 .F03 .f08 .F08"},
};

const char *command_language_of(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (text_among(path_suffix(path), languages[i].suffixes))
            return languages[i].language;
    return NULL;
}

struct strings command_source_suffixes(void)
{
    struct strings suffixes = {0};
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        strings_add_all(&suffixes, strings_split(languages[i].suffixes, " ").items);
    struct strings headers = strings_split(HEADER_SUFFIXES, " ");
    return strings_without(&suffixes, &headers);
}

void command_add_input(struct command *command, const char *word, const char *forced_language)
{
    const char *language = forced_language ? forced_language : command_language_of(word);
    *LIST_ADD(&command->inputs) =
        (struct input){word, text_equal(language, "cu") ? "cuda" : language};
}

static const char *const kinds[] = {
    [KIND_OTHER] = "other",
    [KIND_QUERY] = "query",
    [KIND_PREPROCESS] = "preprocess",
    [KIND_COMPILE] = "compile",
    [KIND_COMPILE_LINK] = "compile-link",
    [KIND_LINK] = "link",
    [KIND_DEVICE_LINK] = "device-link",
    [KIND_ARCHIVE] = "archive",
};
const struct names call_kind_names = NAMES_OF(kinds, KIND_OTHER);

const struct driver_traits drivers[DRIVER_COUNT] = {
    [DRIVER_HOST] = {"host", command_parse_host, .role = PROGRAM_HOST_COMPILER},
    [DRIVER_NVCC] = {"nvcc", command_parse_nvcc, .role = PROGRAM_NVCC, .makes_device_code = true,
                     .has_intermediates = true},
    [DRIVER_CLANG] = {"clang", command_parse_host, .role = PROGRAM_HOST_COMPILER,
                      .makes_device_code = true, .has_intermediates = true},
    [DRIVER_PTXAS] = {"ptxas", command_parse_ptxas, .role = PROGRAM_PTXAS,
                      .makes_device_code = true, .has_nameless_inputs = true},
    [DRIVER_LINKER] = {"linker", command_parse_linker, .role = PROGRAM_LINKER},
    [DRIVER_ARCHIVER] = {"archiver", command_parse_archiver, .role = PROGRAM_ARCHIVER},
    [DRIVER_NVRTC] = {"nvrtc", .makes_device_code = true},
    [DRIVER_NVJITLINK] = {"nvjitlink", .makes_device_code = true},
    [DRIVER_GPU_DRIVER] = {"driver-jit", .makes_device_code = true},
};
const struct names driver_names = NAMES_OF(drivers, DRIVER_HOST);

enum driver driver_with_role(enum program_role role)
{
    for (enum driver driver = 0; driver < DRIVER_COUNT; driver++)
        if (drivers[driver].parse && drivers[driver].role == role)
            return driver;
    return DRIVER_HOST;
}

bool command_links(const struct command *command)
{
    return command->kind >= KIND_COMPILE_LINK;
}

const struct flag *command_flag(const struct command *command, const char *names)
{
    const struct flag *last = NULL;
    FOR_EACH (flag, &command->flags)
        if (text_among(flag->name, names))
            last = flag;
    return last;
}

size_t command_count_sources(const struct command *command)
{
    size_t count = 0;
    FOR_EACH (input, &command->inputs)
        count += input->language != NULL;
    return count;
}

bool command_has_cuda(const struct command *command)
{
    FOR_EACH (input, &command->inputs)
        if (text_equal(input->language, "cuda"))
            return true;
    return false;
}

static bool asks_for(const struct command *command, const struct command_mode *mode)
{
    FOR_EACH (flag, &command->flags)
        if (text_among(flag->spelling, mode->flags))
            return true;
    return false;
}

/* -odir moves the default outputs, but not one that -o names. */
static const char *in_output_folder(const struct command *command, const char *name)
{
    return command->output_folder ? path_join(command->output_folder, name) : name;
}

void command_choose_mode(struct command *command, const struct command_mode *modes)
{
    while (modes->flags && !asks_for(command, modes))
        modes++;
    const char *output = modes->flags ? modes->output : "a.out";
    if (modes->flags)
        command->kind = modes->kind;
    else if (command->inputs.count)
        command->kind = command_count_sources(command) ? KIND_COMPILE_LINK : KIND_LINK;
    else
        command->kind = command->output ? KIND_LINK : KIND_QUERY;

    if (text_starts(output, "."))
        command->output_suffix = output;
    else if (output && !command->output && command_links(command))
        command->output = in_output_folder(command, output);
}

const char *command_output_of(const struct command *command, const char *source)
{
    const char *output = command->output;
    if (!output && source && command->output_suffix)
        output = in_output_folder(command,
                                  text_format("%s%s", path_stem(source), command->output_suffix));
    if (!output || text_among(output, "- /dev/null /dev/std* /dev/fd/* /proc/self/*"))
        return NULL;
    return path_canonical(output);
}
