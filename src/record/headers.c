#include "record/headers.h"

#include "base/file.h"
#include "base/path.h"
#include "base/words.h"
#include "cuda/depfile.h"
#include "record/steps.h"
#include "shims/event.h"

#include <stdlib.h>
#include <string.h>

#define GCC_LIST "headers-of-gcc"
#define CLANG_LIST "headers-of-clang"

enum { LONGEST_LIST = 16 * 1024 * 1024, SOURCE_START = 16 * 1024 };

/* Gathers the files of several passes, each once and under its real folder. */
struct gatherer {
    struct header_list headers;
    struct hash_map by_path; /* to an index + 1, as the next one is */
    struct hash_map by_folder;
    struct strings folders;
};

/* Toolkit headers come through bin/.. and a link. Each folder is resolved once. */
static const char *resolve(struct gatherer *gatherer, const char *path)
{
    const char *folder = path_folder(path);
    size_t *position = hash_map_at(&gatherer->by_folder, hash_text(0, folder));
    if (!*position) {
        const char *real = path_real(folder);
        strings_add(&gatherer->folders, real ? real : path_absolute(folder));
        *position = gatherer->folders.count;
    }
    return gatherer->folders.items
               ? path_join(gatherer->folders.items[*position - 1], path_base(path))
               : path;
}

/* Returns the header's index. */
static int gather(struct gatherer *gatherer, struct header header)
{
    header.path = resolve(gatherer, header.path);
    size_t *position = hash_map_at(&gatherer->by_path, hash_text(0, header.path));
    if (!*position) {
        *LIST_ADD(&gatherer->headers) = header;
        *position = gatherer->headers.count;
    }
    return (int)*position - 1;
}

static struct header_list list_of_names(const char *source, const struct strings *names)
{
    struct gatherer gatherer = {0};
    gather(&gatherer, (struct header){source, UNKNOWN, UNKNOWN, 0});
    FOR_EACH (name, names)
        gather(&gatherer, (struct header){*name, UNKNOWN, UNKNOWN, 0});
    return gatherer.headers;
}

static void gather_pass(struct gatherer *gatherer, struct header_list pass)
{
    struct {
        LIST_OF(int);
    } places = {0};
    FOR_EACH (header, &pass) {
        if (header->included_by >= 0 && places.items)
            header->included_by = places.items[header->included_by];
        *LIST_ADD(&places) = gather(gatherer, *header);
    }
}

static bool is_pass_of(const struct record *record, const struct unit *unit,
                       const struct step *step)
{
    return step->phase == PHASE_PREPROCESS && step->unit == unit - record->units.items;
}

/* A cache makes a pass of its own, which nothing compiles. */
static bool is_compiled(const struct record *record, const struct step *pass)
{
    FOR_EACH (step, &record->steps)
        if (phase_is_in(step->phase, ON_CICC | ON_CUDAFE) &&
            strings_contain(&step->arguments, pass->output))
            return true;
    return false;
}

/* The sizes are those of the first pass that read a file, so device code's passes come first. */
static void from_markers(const struct record *record, struct unit *unit,
                         const struct scratch *scratch)
{
    struct gatherer gatherer = {0};
    uint64_t sum = 0;
    bool is_whole = true;
    for (int for_device = 1; for_device >= 0; for_device--)
        FOR_EACH (step, &record->steps) {
            if (!is_pass_of(record, unit, step) || (step->arch != NULL) != for_device)
                continue;
            struct marker_scan pass = {0};
            if (step->output_bytes > 0)
                pass = markers_read(steps_find_file(scratch, step->output), unit->root);
            gather_pass(&gatherer, pass.headers);
            if (is_compiled(record, step)) {
                sum += pass.digest;
                is_whole &= pass.digest != 0;
            }
        }
    unit->headers = gatherer.headers;
    unit->preprocessed_digest = is_whole ? sum : 0;
}

static const char *read_list(const char *path)
{
    int64_t size = file_size(path);
    return size >= 0 && size < LONGEST_LIST ? file_read(path, (size_t)size + 1).data : NULL;
}

/* Several sources may share one file, of which the last then has the only rule. */
static void from_own_depfile(struct unit *unit, struct depfile_request request)
{
    struct depfile rules = depfile_parse(read_list(request.path));
    const struct strings *files = rules.count ? &rules.items[0].files : NULL;
    if (!files || !files->count || !file_same(files->items[0], unit->source))
        return;
    unit->headers = list_of_names(unit->source, files);
    unit->headers_are_partial = request.is_partial;
}

/* gcc appends a rule for each source, whose target has the source's stem. */
static struct header_list from_gcc(const struct record *record, const struct unit *unit,
                                   const char *list)
{
    const char *target = text_format("%s.o", path_stem(unit->source));
    FOR_EACH (other, &record->units)
        if (other != unit && other->source &&
            text_equal(path_stem(other->source), path_stem(unit->source)))
            return (struct header_list){0};
    struct depfile rules = depfile_parse(list);
    FOR_EACH (rule, &rules)
        if (strings_contain(&rule->targets, target))
            return list_of_names(unit->source, &rule->files);
    return (struct header_list){0};
}

static void from_compiler(const struct record *record, struct unit *unit,
                          const struct command *command, const char *folder)
{
    const char *of_gcc = read_list(path_join(folder, GCC_LIST));
    const char *of_clang = read_list(path_join(folder, CLANG_LIST));
    /* clang's list does not say where one source ends. */
    if (of_clang && command_count_sources(command) == 1) {
        struct strings names = words_split(of_clang, "\n", "");
        unit->headers = list_of_names(unit->source, &names);
    } else if (of_gcc) {
        unit->headers = from_gcc(record, unit, of_gcc);
    }
}

static bool saw_clang_for_device(const struct record *record)
{
    return record->driver == DRIVER_CLANG && steps_find(record, PHASE_CICC);
}

void headers_read(const struct record *record, struct unit *unit, const struct command *command,
                  const struct scratch *scratch)
{
    /* A cache preprocesses for one architecture at most. */
    if (unit->outcome == UNIT_MEASURED || unit->outcome == UNIT_FAILED)
        from_markers(record, unit, scratch);
    if (unit->headers.count || unit->outcome == UNIT_FAILED)
        return;
    struct depfile_request request = depfile_of(command, unit->word);
    if (text_among(path_suffix(unit->source), ".i .ii .s .ptx .cup") &&
        !command_flag(command, "-x"))
        unit->headers = list_of_names(unit->source, &(struct strings){0});
    else if (scratch->folder && (!request.path || saw_clang_for_device(record)))
        from_compiler(record, unit, command, scratch->folder);
    if (!unit->headers.count && request.path)
        from_own_depfile(unit, request);
    unit->headers_are_partial |= unit->headers.count && headers_are_precompiled(unit, command);
}

/* Each of clang's passes over a CUDA source writes that file anew, so it lacks the headers that
 * only device code reads. */
static bool is_overwritten_depfile(const struct command *command, const struct flag *flag)
{
    return command_has_cuda(command) && text_among(flag->name, "-MD -MMD -MF -MT -MQ -MP");
}

void headers_request(const struct command *command, const struct scratch *scratch,
                     struct strings *settings)
{
    static const char *const variables[] = {"SUNPRO_DEPENDENCIES", "DEPENDENCIES_OUTPUT",
                                            "CC_PRINT_HEADERS", "CC_PRINT_HEADERS_FILE",
                                            "CC_PRINT_HEADERS_FORMAT"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (getenv(variables[i]))
            return;
    /* The probe looks at the arguments too, but not into files of them. */
    FOR_EACH (flag, &command->flags)
        if (text_among(flag->spelling, "-M* -Wp,* -H -v --write-* -Xclang=-H") &&
            !is_overwritten_depfile(command, flag))
            return;
    /* gcc takes what follows a space for the name of a target. */
    if (!strchr(scratch->folder, ' ') && !command_flag(command, "-M*"))
        strings_add(settings, text_format(ENV_GCC_PREFIX "SUNPRO_DEPENDENCIES=%s/" GCC_LIST,
                                          scratch->folder));
    strings_add(settings, ENV_CLANG_PREFIX "CC_PRINT_HEADERS=1");
    strings_add(settings, text_format(ENV_CLANG_PREFIX "CC_PRINT_HEADERS_FILE=%s/" CLANG_LIST,
                                      scratch->folder));
}

/* Only the first header of a compile can be precompiled. */
static const char *first_include(const struct unit *unit, const struct command *command)
{
    FOR_EACH (flag, &command->flags)
        if (text_equal(flag->name, "-include"))
            return flag->value;
    const char *text = file_read(unit->source, SOURCE_START).data;
    const char *directive = text ? strstr(text, "#include") : NULL;
    const char *name = directive ? strpbrk(directive, "\"<") : NULL;
    return name ? text_copy_n(name + 1, strcspn(name + 1, "\">\n")) : NULL;
}

bool headers_are_precompiled(const struct unit *unit, const struct command *command)
{
    struct strings folders = {0};
    FOR_EACH (flag, &command->flags) {
        if (text_among(flag->spelling, "-include-pch* -Xclang=-include-pch -fmodule-file=*"))
            return true;
        if (text_among(flag->name, "-I -iquote") && flag->value)
            strings_add(&folders, flag->value);
    }
    const char *name = first_include(unit, command);
    FOR_EACH (header, &unit->headers)
        if (!name || text_equal(path_base(header->path), path_base(name)))
            return false;
    strings_add_all(&folders, (const char *[]){".", path_folder(unit->source), NULL});
    FOR_EACH (folder, &folders)
        if (name && (file_exists(text_format("%s.gch", path_join(*folder, name))) ||
                     file_exists(text_format("%s.pch", path_join(*folder, name)))))
            return true;
    return false;
}

const char *headers_toolkit_folder(const struct header_list *headers)
{
    /* A project may have a cuda.h of its own. */
    FOR_EACH (header, headers)
        if (text_among(path_base(header->path), "cuda_runtime.h cuda_runtime_api.h cuda.h") &&
            file_exists(path_join(path_folder(header->path), "cuda_device_runtime_api.h")))
            return path_folder(header->path);
    return NULL;
}
