/* What a compiler's command line asks for: its inputs, its outputs, and where each option came
 * from. What the options amount to is read from the steps instead; see flags.h. */
#pragma once

#include "base/list.h"
#include "base/names.h"
#include "shims/programs.h"

#define ORIGIN_COMMAND_LINE "command line"
#define HEADER_SUFFIXES ".h .hh .hpp .hxx"

struct flag {
    const char *name;     /* the short one; NULL if nvcc has no such option */
    const char *value;    /* NULL if it takes none; one part, where the value is a list */
    const char *spelling; /* one way to write it, such as -O3, -arch=sm_90 or -Xptxas=-v */
    const char *origin;   /* ORIGIN_COMMAND_LINE, a variable's name, or a file's path */
    unsigned traits;      /* of enum option_trait */
};

struct flag_list {
    LIST_OF(struct flag);
};

/* An option as it was given, and the flags that it became. */
struct given_option {
    struct strings words;
    size_t first_flag, flag_count;
};

struct input {
    const char *word;     /* as given */
    const char *language; /* "cuda", "c", "c++", ...; NULL for what is only linked */
};

enum call_kind {
    KIND_OTHER,
    KIND_QUERY,
    KIND_PREPROCESS,
    KIND_COMPILE,
    KIND_COMPILE_LINK,
    KIND_LINK,
    KIND_DEVICE_LINK,
    KIND_ARCHIVE,
};

extern const struct names call_kind_names;

struct command {
    enum call_kind kind;
    struct flag_list flags;
    struct {
        LIST_OF(struct given_option);
    } given; /* nvcc's alone, with the contents of options files in place of their names */
    struct {
        LIST_OF(struct input);
    } inputs;
    const char *output;        /* as given, or the default for a call that links; may be NULL */
    const char *output_folder; /* -odir */
    const char *output_suffix; /* of each source's own output, where there is no -o */
    bool looks_foreign;        /* has something that nvcc is not known to accept */
    bool needs_nvcc;           /* its arguments hold an option that only nvcc knows */
    bool incomplete;           /* an options file could not be read */
};

/* With NVCC_PREPEND_FLAGS, NVCC_APPEND_FLAGS and options files. `arguments` lacks argv[0]. */
struct command command_parse_nvcc(const struct strings *arguments);
/* Adds the options that the steps get from variables such as PTXAS_FLAGS, and from `profile`. */
void command_add_step_flags(struct command *command, const char *profile);
/* The spellings of the options in `text`, which is read as nvcc would read it. */
struct strings command_spellings(const char *text);
/* For gcc, clang and their like. */
struct command command_parse_host(const struct strings *arguments);
struct command command_parse_ptxas(const struct strings *arguments);
struct command command_parse_linker(const struct strings *arguments);
struct command command_parse_archiver(const struct strings *arguments);

/* What a call is a call of. */
enum driver {
    DRIVER_HOST,
    DRIVER_NVCC,
    DRIVER_CLANG,
    DRIVER_PTXAS,
    DRIVER_LINKER,
    DRIVER_ARCHIVER,
    DRIVER_NVRTC,
    DRIVER_NVJITLINK,
    DRIVER_GPU_DRIVER,
    DRIVER_COUNT
};

struct driver_traits {
    const char *name;
    struct command (*parse)(const struct strings *arguments); /* NULL for a library */
    enum program_role role;
    bool makes_device_code;
    bool has_intermediates;   /* that tell of its headers and kernels */
    bool has_nameless_inputs; /* JIT compilers hand it files with random names. */
};

extern const struct driver_traits drivers[DRIVER_COUNT];
extern const struct names driver_names;
/* The first with this role, so the host's where clang has it too. */
enum driver driver_with_role(enum program_role role);
/* Whether the call joins its inputs into one output. */
bool command_links(const struct command *command);
/* The last of the flags whose name is among `names`, or NULL. */
const struct flag *command_flag(const struct command *command, const char *names);
size_t command_count_sources(const struct command *command);
bool command_has_cuda(const struct command *command);
/* The absolute path of the file that `source` ends up in; NULL for stdout or a device. */
const char *command_output_of(const struct command *command, const char *source);

/* Of all the sources that can be compiled, headers aside. */
struct strings command_source_suffixes(void);

/* For the parsers. */
void command_add_input(struct command *command, const char *word, const char *forced_language);
/* The language of a source by its suffix, or NULL. */
const char *command_language_of(const char *path);
struct command_mode {
    const char *flags; /* spellings, as for text_among */
    enum call_kind kind;
    const char *output; /* a suffix if it starts with a dot */
};
/* Takes the first of `modes` that the flags ask for; the list ends with a zeroed entry. */
void command_choose_mode(struct command *command, const struct command_mode *modes);
