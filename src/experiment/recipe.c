#include "experiment/recipe.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/process.h"
#include "base/secrets.h"
#include "base/words.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define ARCH_FLAGS "-arch* -code* -gencode*"

enum { NAMED_FILES = 4, LONGEST_COMMAND = 120 };

static bool is_for(const struct change *change, bool cuda)
{
    FOR_EACH (unit, &change->targets)
        if (measurement_is_cuda(*unit) == cuda)
            return true;
    return false;
}

/* Meson lists each option as its name and then its value, which is a list of strings here. */
static const char *meson_option(const char *folder, const char *name, const struct strings *added)
{
    enum { LARGEST_FILE = 16 * 1024 * 1024 };
    struct strings
        texts = json_strings(
            file_read(path_join(folder, "meson-info/intro-buildoptions.json"), LARGEST_FILE).data),
        words = {0};
    size_t at = 0;
    while (at < texts.count && !text_equal(texts.items[at], name))
        at++;
    if (at == texts.count)
        return "";
    for (at += 2; at < texts.count && !text_equal(texts.items[at], "section"); at++)
        strings_add(&words, text_shell_word(texts.items[at]));
    FOR_EACH (word, added)
        strings_add(&words, text_shell_word(*word));
    return text_format(" %s",
                       text_shell_word(text_format("-D%s=%s", name, strings_join(&words, " "))));
}

/* A build folder of Meson's is one configuration. */
static bool for_meson(struct recipe_work *work)
{
    const struct change *change = work->change;
    const char *folder = details_call(change->targets.items[0]).cwd,
               *cuda = meson_option(folder, "cuda_args", &change->added);
    work->recipe.instruction =
        text_format("meson configure %s%s%s", text_shell_word(path_shown(folder)), cuda,
                    is_for(change, false) ? meson_option(folder, "cpp_args", &change->added) : "");
    return *cuda && !work->removed.count;
}

/* Where the value of `key` starts in a line such as `"nvcc": ["-O3"],`, or NULL. */
static const char *value_of_key(const char *line, const char *key)
{
    const char *at = strstr(line, text_format("\"%s\"", key));
    at = at ? at : strstr(line, text_format("'%s'", key));
    if (!at || memchr(line, '#', (size_t)(at - line)))
        return NULL;
    at += strlen(key) + 2;
    at += strspn(at, " ");
    const char *value = *at == ':' ? at + 1 + strspn(at + 1, " ") : NULL;
    return value && (*value == '[' || isalpha((unsigned char)*value)) ? value : NULL;
}

/* A pattern for the line that names a compile's extension, alone or after its package. */
static const char *naming_extension(const struct measurement *unit)
{
    FOR_EACH (flag, details_flags(unit))
        if (text_starts(flag->unmasked, "-DTORCH_EXTENSION_NAME="))
            return text_format("*[.\"']%s[\"']*", strchr(flag->unmasked, '=') + 1);
    return NULL;
}

/* Of several lists, an extension's own is the first after its name. */
static bool add_to_list(struct strings *lines, const char *key, const struct change *change)
{
    const char *naming = naming_extension(change->targets.items[0]), **only = NULL, **own = NULL;
    size_t count = 0;
    bool is_named = false;
    FOR_EACH (line, lines) {
        is_named |= naming && fnmatch(naming, *line, 0) == 0;
        if (!value_of_key(*line, key))
            continue;
        count++;
        only = line;
        own = own || !is_named ? own : line;
    }
    const char **line = count == 1 ? only : own;
    const char *value = line ? value_of_key(*line, key) : NULL;
    if (value)
        *line = text_format("%.*s%s + %s", (int)(value - *line), *line, json_array(&change->added),
                            value);
    return value;
}

static bool for_python(struct recipe_work *work)
{
    const struct change *change = work->change;
    const char *folder =
        path_find_upward(path_folder(change->targets.items[0]->source), "setup.py");
    const char *path = folder ? path_join(folder, "setup.py") : NULL;
    if (!path || work->removed.count)
        return false;
    struct strings old = overlay_read_lines(path), lines = overlay_read_lines(path);
    if (!add_to_list(&lines, "nvcc", change) ||
        (is_for(change, false) && !add_to_list(&lines, "cxx", change)))
        return false;
    for (size_t i = 0; i < lines.count; i++)
        if (!text_equal(lines.items[i], old.items[i]))
            *LIST_ADD(&work->recipe.edits) = (struct source_edit){
                .path = path, .line = (int)i + 1, .count = 1, .text = lines.items[i]};
    return true;
}

static const struct writer {
    bool (*write)(struct recipe_work *work);
    /* It can give flags to some files alone, and keep them from a release. */
    bool is_selective;
    const char *place;   /* of the flags, for people */
    const char *command; /* that builds, up to the number of jobs */
    const char *cache;
    /* How a system that chooses these itself is told; each has one %s. */
    const char *toolkit, *host_compiler, *architectures;
} writers[SYSTEM_COUNT] = {
    [SYSTEM_MAKE] = {.write = recipe_for_make,
                     .is_selective = true,
                     .place = " in the makefile",
                     .command = "make"},
    [SYSTEM_NINJA] = {.write = recipe_for_ninja, .place = " in build.ninja", .command = "ninja"},
    [SYSTEM_CMAKE] =
        {
            .write = recipe_for_cmake,
            .is_selective = true,
            .place = " in CMakeLists.txt",
            .command = "cmake --build",
            .cache = "configure with -DCMAKE_CUDA_COMPILER_LAUNCHER=ccache "
                     "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache",
            .toolkit = "delete CMakeCache.txt, and configure again with "
                       "-DCMAKE_CUDA_COMPILER=%s/bin/nvcc, "
                       "or with -DCUDA_TOOLKIT_ROOT_DIR=%s if the project uses FindCUDA",
            .host_compiler =
                "delete CMakeCache.txt, and configure again with -DCMAKE_CUDA_HOST_COMPILER=%s, or "
                "with CC and CXX for it if the project uses FindCUDA",
            .architectures =
                "configure with -DCMAKE_CUDA_ARCHITECTURES=%s, or change the project's own list",
        },
    [SYSTEM_MESON] =
        {
            .write = for_meson,
            .place = " in meson.build",
            .command = "meson compile",
            .cache = "set up a new build folder with a native file whose [binaries] have cuda = "
                     "['ccache', 'nvcc']",
        },
    [SYSTEM_SCONS] = {.command = "scons"},
    [SYSTEM_PYTHON] =
        {
            .write = for_python,
            .place = " in setup.py's extra_compile_args",
            .command = "pip install .",
            .cache = "set PYTORCH_NVCC='ccache nvcc', and build in the same folder each time",
            .toolkit = "set CUDA_HOME=%s",
            .host_compiler = "set CC=%s, which PyTorch gives to nvcc",
            .architectures = "set TORCH_CUDA_ARCH_LIST=%s, or change the list in setup.py",
        },
};

enum build_system recipe_system_of(const struct measurement *unit)
{
    struct strings argv = json_strings(unit->build->argv);
    return build_system_in_use(&argv, details_call(unit).cwd, unit->output);
}

bool recipe_has_flags_by_file(enum build_system system)
{
    return writers[system].is_selective;
}

const char *recipe_for_cache(const struct measurement *unit)
{
    if (recipe_is_of_findcuda(unit))
        return text_format(
            "FindCUDA takes no launcher, so write a script that runs 'exec ccache %s "
            "\"$@\"', and configure with -DCUDA_NVCC_EXECUTABLE=SCRIPT",
            details_call(unit).compiler);
    return text_or(writers[recipe_system_of(unit)].cache,
                   "write 'ccache nvcc' wherever the build names nvcc");
}

static bool has_all_cuda(const struct recipe_request *request)
{
    long long missing = 0;
    FOR_EACH (unit, request->compiles)
        missing += measurement_is_cuda(*unit);
    FOR_EACH (unit, &request->change->targets)
        missing -= measurement_is_cuda(*unit);
    return missing <= 0;
}

static const char *batches_by_hand(const struct change *change)
{
    struct strings batches = {0};
    FOR_EACH (batch, &change->batches) {
        struct strings files = {0};
        FOR_EACH (unit, batch)
            strings_add(&files, measurement_name(*unit));
        strings_add(&batches, strings_join(&files, ", "));
    }
    return text_format("in place of each of these groups, compile one file that includes its files "
                       "in this order: %s",
                       strings_join(&batches, "; "));
}

static const char *by_hand(const struct recipe_work *work, const struct writer *writer)
{
    struct change shown = *work->change;
    struct strings files = {0};
    if (shown.batches.count)
        return batches_by_hand(&shown);
    shown.removed = work->removed.count ? work->removed : shown.removed;
    FOR_EACH (unit, &shown.targets)
        strings_add(&files, measurement_name(*unit));
    const char *which = is_for(&shown, false) ? "all files, C++ too" : "all CUDA files",
               *place = recipe_is_of_findcuda(shown.targets.items[0])
                            ? " in CUDA_NVCC_FLAGS, ahead of the target in CMakeLists.txt"
                            : text_or(writer->place, "");
    if (work->request->reaches_later_files)
        return text_format("%s%s, where %s is %s%s", change_describe_flags(&shown), place,
                           strings_sample(&files, NAMED_FILES),
                           shown.targets.items[0]->source ? "compiled" : "made",
                           words_have(&shown.added, "-l*") ? "; a library goes after the objects"
                                                           : "");
    return text_format("%s%s, for %s%s", change_describe_flags(&shown), place,
                       has_all_cuda(work->request) ? which : strings_sample(&files, NAMED_FILES),
                       work->request->is_for_development ? ", in development builds alone" : "");
}

static void write_flags(struct recipe_work *work)
{
    const struct recipe_request *request = work->request;
    const struct writer *writer = &writers[recipe_system_of(work->change->targets.items[0])];
    bool is_possible =
        writer->write && (writer->is_selective ||
                          ((has_all_cuda(request) || (request->reaches_later_files &&
                                                      work->change->targets.items[0]->source)) &&
                           !request->is_for_development && !work->change->batches.count));
    FOR_EACH (unit, &work->change->targets)
        is_possible &= change_find_removed(work->change, *unit, &work->removed);
    if (!is_possible || !writer->write(work))
        work->recipe = (struct recipe){.instruction = by_hand(work, writer)};
}

/* "80;90" for CMake and "8.0;9.0" for PyTorch: those that a compile has after the change. */
static const char *architectures_after(const struct change *change, bool with_dots)
{
    struct strings flags = {0}, numbers = {0};
    strings_add_all(&flags, change->added.items);
    FOR_EACH (flag, details_flags(change->targets.items[0]))
        if (!change_removes(change, &(struct flag){.spelling = flag->spelling}))
            strings_add(&flags, flag->spelling);
    FOR_EACH (flag, &flags) {
        const char *start = text_among(*flag, ARCH_FLAGS) ? strchr(*flag, '_') : NULL;
        int digits = start ? (int)strspn(start + 1, "0123456789") : 0,
            length = start ? (int)strcspn(start + 1, ",") : 0;
        if (digits > 1)
            strings_add_once(&numbers,
                             text_format("%.*s%s%.*s", digits - 1, start + 1, with_dots ? "." : "",
                                         length - digits + 1, start + digits));
    }
    return text_shell_word(strings_join(&numbers, ";"));
}

static struct strings without_flags(const struct strings *words, const char *patterns)
{
    struct strings kept = {0};
    FOR_EACH (word, words)
        if (!text_among(*word, patterns))
            strings_add(&kept, *word);
        else if (text_equal(*word, "-ccbin") && word + 1 < words->items + words->count &&
                 *word[1] != '-')
            word++;
    return kept;
}

/* Takes out of the change what is no flag to this build system, and says how to set that. */
static struct strings take_settings(struct change *change)
{
    enum build_system system = recipe_system_of(change->targets.items[0]);
    const struct writer *writer = &writers[system];
    const char *host = words_value(&change->added, "-ccbin"),
               *root =
                   change->nvcc ? text_shell_word(path_folder(path_folder(change->nvcc))) : NULL;
    struct strings settings = {0};
    if (root)
        strings_add(&settings,
                    text_replace(text_or(writer->toolkit,
                                         "put %s/bin first on PATH, point CUDA_HOME and any path "
                                         "to nvcc in the build's files there, and build all again"),
                                 "%s", root));
    if (!writer->toolkit)
        return settings;
    if (host)
        strings_add(&settings, text_replace(writer->host_compiler, "%s", text_shell_word(host)));
    if (words_have(&change->added, ARCH_FLAGS) || words_have(&change->removed, ARCH_FLAGS))
        strings_add(&settings, text_replace(writer->architectures, "%s",
                                            architectures_after(change, system == SYSTEM_PYTHON)));
    change->added = without_flags(&change->added, "-ccbin* " ARCH_FLAGS);
    change->removed = without_flags(&change->removed, "-ccbin* " ARCH_FLAGS);
    return settings;
}

const char *recipe_save(const struct recipe *recipe, const char *folder)
{
    FOR_EACH (file, &recipe->files)
        if (!(file_is_folder(folder) || folder_claim(folder)) ||
            !file_write(path_join(folder, file->name), file->text))
            return path_join(folder, file->name);
    return NULL;
}

struct recipe recipe_write(const struct recipe_request *request)
{
    struct change flags = *request->change, *change = &flags;
    struct recipe_work work = {.request = request, .change = change};
    struct strings steps = change->targets.count ? take_settings(change) : (struct strings){0};
    if (change->targets.count &&
        (change->added.count || change->removed.count || change->batches.count))
        write_flags(&work);
    struct recipe recipe = work.recipe;
    if (recipe.instruction)
        strings_add(&steps, recipe.instruction);
    recipe.instruction = steps.count ? strings_join(&steps, "; and ") : NULL;
    FOR_EACH (edit, &change->edits)
        *LIST_ADD(&recipe.edits) = *edit;
    if (!recipe.edits.count)
        return recipe;
    const char *patch = text_format("%s.patch", request->name);
    const struct measurement_list *units =
        change->targets.count ? &change->targets : request->compiles;
    *LIST_ADD(&recipe.files) =
        (struct recipe_file){patch, overlay_patch(&recipe.edits, units->items[0]->build->root)};
    recipe.instruction = text_format("git apply %s%s%s", patch, recipe.instruction ? ", and " : "",
                                     text_or(recipe.instruction, ""));
    return recipe;
}

/* A program keeps its path, unless its name alone finds it. */
static const char *as_typed(const char *program)
{
    const char *found = process_find(path_base(program));
    return text_equal(found, program) ? path_base(program) : program;
}

/* The words of a command for a shell, with `jobs` in place of the number that it gives. */
static const char *with_jobs(const struct strings *argv, int jobs)
{
    struct strings words = {0};
    FOR_EACH_WORD (word, argv)
        if (jobs && text_among(*word, "-j --jobs --parallel") && word[1] &&
            isdigit((unsigned char)*word[1]))
            word++;
        else if (!jobs || !text_among(*word, "-j* --jobs* --parallel*"))
            strings_add(&words, text_shell_word(words.count ? *word : as_typed(*word)));
    /* cmake and meson take the option after their command and its operands, but before a `--`. */
    size_t place = 1;
    if (words.count > 1 && text_among(words.items[1], "--build compile"))
        while (place < words.count && !text_equal(words.items[place], "--"))
            place++;
    if (jobs && words.items)
        words.items[place - 1] = text_format("%s -j%d", words.items[place - 1], jobs);
    return strings_join(&words, " ");
}

/* A command with a hidden value would build something else. */
static const char *shown_command(const struct strings *argv, int jobs)
{
    const char *command = with_jobs(argv, jobs);
    if (strlen(command) <= LONGEST_COMMAND && !text_contains(command, SECRETS_MASK))
        return command;
    struct strings program = {0};
    strings_add(&program, argv->items[0]);
    return text_format("%s, with the other arguments as before", with_jobs(&program, jobs));
}

/* A cache does not see this variable, and need not: the objects are the same. */
static const char *setting_for_threads(const struct measurement *unit, int threads)
{
    bool had_flags = text_contains(details_call(unit).environment, "\"NVCC_APPEND_FLAGS\":");
    return text_format(had_flags ? "NVCC_APPEND_FLAGS=\"$NVCC_APPEND_FLAGS --threads=%d\" "
                                 : "NVCC_APPEND_FLAGS=--threads=%d ",
                       threads);
}

const char *recipe_command(const struct measurement *unit, int jobs, int threads, bool has_threads)
{
    const char *setting = threads > 1 && !has_threads ? setting_for_threads(unit, threads) : "";
    struct strings argv = json_strings(unit->build->argv);
    enum build_system system = recipe_system_of(unit);
    bool runs_tool = argv.count && build_system_run_by(argv.items[0]) != SYSTEM_UNKNOWN;
    if (system == SYSTEM_PYTHON)
        return text_format("%sMAX_JOBS=%d NVCC_THREADS=%d %s", setting, jobs, threads,
                           argv.count ? shown_command(&argv, 0) : writers[system].command);
    if (!runs_tool) {
        argv = strings_split(text_or(writers[system].command, "make"), " ");
        const char *top = path_find_upward(details_call(unit).cwd, "CMakeCache.txt");
        if (system == SYSTEM_CMAKE)
            strings_add(&argv, top ? path_shown(top) : ".");
    }
    return text_format("%s%s", setting, shown_command(&argv, jobs));
}
