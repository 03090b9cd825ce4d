#include "record/components.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/words.h"
#include "cuda/find_nvcc.h"
#include "cuda/support.h"
#include "cuda/toolkit.h"
#include "record/evidence.h"
#include "record/steps.h"
#include "store/write.h"

#include <stdlib.h>

#define INCLUDE_VARIABLES "CPATH CPLUS_INCLUDE_PATH"

static bool names_folder(const struct flag *flag, const char *folder, const struct strings *options)
{
    /* Also as the host compiler's or linker's own option. */
    const char *passed = text_starts(flag->name, "-X") ? flag->value : flag->spelling;
    FOR_EACH (option, options) {
        const char *rest = text_after(passed, *option);
        if (rest && file_same(rest + (*rest == '='), folder))
            return true;
    }
    return text_starts(flag->name, "-X") && file_same(passed, folder);
}

const char *components_origin_of(const struct command *command, const char *folder,
                                 const char *options, const char *variables)
{
    struct strings names = strings_split(options, " ");
    FOR_EACH (flag, &command->flags)
        if (names_folder(flag, folder, &names))
            return text_equal(flag->origin, ORIGIN_COMMAND_LINE)
                       ? flag->spelling
                       : text_format("%s in %s", flag->spelling, flag->origin);
    names = strings_split(variables, " ");
    FOR_EACH (name, &names) {
        struct strings folders = strings_split(getenv(*name), ":");
        FOR_EACH (listed, &folders)
            if (file_same(*listed, folder))
                return text_format("%s in %s", *listed, *name);
    }
    return NULL;
}

static struct component *add_program(struct record *record, enum tool_role role,
                                     const char *executable, const char *version, struct db *db)
{
    struct component part = {.role = role, .path = path_canonical(executable), .version = version};
    /* A busy machine can keep a program from answering in time, so silence holds for an hour. */
    uint64_t identity = file_identity(part.path),
             this_hour = identity ? hash_number(identity, (int64_t)clock_unix() / 3600) : 0;
    const char *recalled = store_recall_version(db, identity);
    recalled = recalled ? recalled : store_recall_version(db, this_hour);
    if (!version && recalled)
        part.version = *recalled ? recalled : NULL;
    else if (!version && role != TOOL_CICC && evidence_may_ask(executable) &&
             (component_is_device_tool(&part) || program_has_marks(executable)))
        part.version = toolkit_ask_version(executable);
    if (!recalled && part.version)
        part.identity = identity;
    else if (!recalled && role != TOOL_CICC)
        part.identity = this_hour;
    struct component *added = LIST_ADD(&record->components);
    *added = part;
    return added;
}

/* The innermost one, behind any script or cache. */
static const char *find_program(const struct process_list *processes, enum program_role role)
{
    const char *found = NULL;
    FOR_EACH (process, processes) {
        if (program_role(process->executable) != role)
            continue;
        found = process->executable;
        if (evidence_may_ask(found))
            break;
    }
    return found;
}

static bool is_cache(const char *path)
{
    const char *real = path ? path_real(path) : NULL;
    return real && program_role(real) == PROGRAM_CACHE;
}

/* The program that does the work. A cache under a compiler's name runs the next of that name. */
static const char *real_compiler(const char *compiler)
{
    struct strings namesakes =
        is_cache(compiler) ? process_search(path_base(compiler)) : (struct strings){0};
    FOR_EACH (path, &namesakes)
        if (!is_cache(*path) && !find_nvcc_is_us(*path))
            return evidence_past_forwarding(*path);
    return evidence_past_forwarding(compiler);
}

static const char *headers_in_text(const struct record *record)
{
    FOR_EACH (unit, &record->units)
        FOR_EACH (header, &unit->headers)
            if (text_equal(path_base(header->path), "cuda_runtime.h"))
                return path_folder(header->path);
    return NULL;
}

/* The preprocessor leaves no text when it fails, so this searches as it did. */
static const char *headers_on_search_path(const struct step *preprocess)
{
    struct strings folders = words_values(&preprocess->arguments, "-I");
    strings_add_all(&folders, strings_split(getenv("CPATH"), ":").items);
    struct strings system = words_values(&preprocess->arguments, "-isystem");
    strings_add_all(&system, strings_split(getenv("CPLUS_INCLUDE_PATH"), ":").items);
    strings_add_all(&folders, system.items);
    FOR_EACH (folder, &folders) {
        /* A folder that is also a system one is searched in that place alone. */
        bool comes_later = false;
        FOR_EACH (other, &system)
            comes_later |=
                folder < folders.items + folders.count - system.count && file_same(*folder, *other);
        if (!comes_later && file_exists(path_join(*folder, "cuda_runtime.h")))
            return path_real(*folder);
    }
    return NULL;
}

static void add_headers(struct record *record, const struct command *command)
{
    const struct step *preprocess = steps_find(record, PHASE_PREPROCESS);
    const char *folder = headers_in_text(record);
    if (!folder && preprocess && strings_contain(&preprocess->arguments, "cuda_runtime.h"))
        folder = headers_on_search_path(preprocess);
    if (folder)
        *LIST_ADD(&record->components) = (struct component){
            .role = TOOL_HEADERS,
            .path = folder,
            .version = toolkit_headers_version(folder),
            .origin = components_origin_of(command, folder, "-I -isystem", INCLUDE_VARIABLES)};
}

static void add_nvcc(struct record *record, const char *nvcc, struct db *db)
{
    const char *version = NULL;
    FOR_EACH (step, &record->steps)
        version = version ? version : flags_toolkit_version(&step->arguments);
    record->toolkit_version = add_program(record, TOOL_NVCC, nvcc, version, db)->version;
}

static void add_device_tools(struct record *record, const struct scratch *scratch, struct db *db)
{
    static const struct {
        enum phase phase;
        enum tool_role role;
    } tools[] = {{PHASE_CICC, TOOL_CICC}, {PHASE_PTXAS, TOOL_PTXAS}, {PHASE_NVLINK, TOOL_NVLINK}};
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        const struct step *step = steps_find(record, tools[i].phase);
        /* clang does cicc's work itself. */
        if (!step || program_role(step->executable) == PROGRAM_HOST_COMPILER)
            continue;
        /* cicc has no --version, but signs the PTX that it writes. */
        bool signs = step->phase == PHASE_CICC && step->exit_status <= 0;
        const struct component *tool = add_program(
            record, tools[i].role, step->executable,
            signs ? toolkit_ptx_version(steps_find_file(scratch, step->output)) : NULL, db);
        /* Without nvcc, the toolkit is the one whose ptxas made the machine code. */
        if (step->phase == PHASE_PTXAS && record->driver != DRIVER_NVCC)
            record->toolkit_version = tool->version;
    }
}

void components_collect(struct record *record, const struct invocation *call,
                        const struct process_list *processes, const struct scratch *scratch,
                        struct db *db)
{
    const char *compiler = find_program(processes, call->role);
    compiler = real_compiler(compiler ? compiler : call->compiler);
    record->compiler = path_canonical(compiler);
    const char *host = call->role == PROGRAM_HOST_COMPILER
                           ? compiler
                           : find_program(processes, PROGRAM_HOST_COMPILER);
    if (call->role == PROGRAM_NVCC) {
        /* A cache that served or hid the compile also hid its host compiler. */
        if (!host && (record->cache || !steps_find(record, PHASE_CICC)) && call->is_launcher)
            host = real_compiler(support_host_of(compiler, &call->command));
        add_nvcc(record, compiler, db);
    }
    if (drivers[record->driver].makes_device_code) {
        add_device_tools(record, scratch, db);
        add_headers(record, &call->command);
    }
    if (host)
        add_program(record, TOOL_HOST, host, NULL, db);
}
