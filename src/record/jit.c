#include "record/jit.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/proc.h"
#include "base/words.h"
#include "binary/code.h"
#include "binary/ptx.h"
#include "binary/sizes.h"
#include "cuda/demangle.h"
#include "cuda/gpu.h"
#include "cuda/source.h"
#include "record/clues.h"
#include "record/digests.h"
#include "record/units.h"
#include "store/write.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#define VERSION_MARK "Cuda compilation tools, release "
/* A message of NVRTC's own. Its callers, such as PyTorch, hold the names of its errors too. */
#define NVRTC_MARK "nvrtc: error: failed with an internal error"

/* A fatbin pads PTX with zeros, to a multiple of this at most. */
enum { PTX_PADDING = 16 };

static const struct {
    enum driver driver;
    enum phase phase;
    const char *language, *suffix;
} compilers[JIT_COMPILERS] = {
    [JIT_NVRTC] = {DRIVER_NVRTC, PHASE_NVRTC, "cuda", ".cu"},
    [JIT_NVJITLINK] = {DRIVER_NVJITLINK, PHASE_NVLINK, "ptx", ".link"},
    [JIT_DRIVER] = {DRIVER_GPU_DRIVER, PHASE_PTXAS, "ptx", ".ptx"},
};

static const char *text_of(struct bytes field)
{
    return text_copy_n(field.data, field.size);
}

/* Takes so many bytes off the start of `from`, if it has them. */
static bool take(struct bytes *from, void *value, size_t size)
{
    if (from->size < size)
        return false;
    memcpy(value, from->data, size);
    *from = (struct bytes){from->data + size, from->size - size};
    return true;
}

static void read_span(struct jit_compile *compile, const struct jit_span *span)
{
    if (!compile->started_at)
        compile->started_at = (double)span->unix_ns / 1e9;
    *LIST_ADD(&compile->calls) =
        (struct step){.offset_s = MAX((double)span->unix_ns / 1e9 - compile->started_at, 0),
                      .usage = {(double)MAX(span->wall_ns, 0) / 1e9,
                                (double)MAX(span->thread_cpu_ns, 0) / 1e9, UNKNOWN}};
    compile->has_failed = span->result != 0;
}

void jit_cut_short(struct jit_compile *compile, double at)
{
    *LIST_ADD(&compile->calls) =
        (struct step){.offset_s = MAX(compile->last_call_at - compile->started_at, 0),
                      .usage = {MAX(at - compile->last_call_at, 0), UNKNOWN, UNKNOWN}};
    compile->has_failed = true;
}

static void read_field(struct jit_compile *compile, uint32_t tag, struct bytes field)
{
    struct jit_begin begin;
    struct jit_span span;
    uint64_t digest;
    if (tag == JIT_BEGIN && take(&field, &begin, sizeof begin) && begin.compiler >= 0 &&
        begin.compiler < JIT_COMPILERS) {
        compile->compiler = (enum jit_compiler)begin.compiler;
        compile->pid = begin.pid;
        compile->pid_space = begin.pid_space;
        compile->last_call_at = (double)begin.unix_ns / 1e9;
    } else if (tag == JIT_SPAN && take(&field, &span, sizeof span)) {
        read_span(compile, &span);
    } else if (tag == JIT_INPUT && take(&field, &digest, sizeof digest)) {
        compile->source_digest = hash_number(compile->source_digest, (int64_t)digest);
    } else if (tag == JIT_PTX && take(&field, &compile->ptx, sizeof compile->ptx)) {
        compile->source_digest = hash_number(0, (int64_t)compile->ptx.digest);
    } else if (tag == JIT_LOADED) {
        const char *names = text_of(field);
        for (size_t at = 0; at < field.size; at += strlen(names + at) + 1)
            strings_add(&compile->loaded, names + at);
    } else if (tag == JIT_HEADER && take(&field, &digest, sizeof digest)) {
        *LIST_ADD(&compile->headers) = (struct header){text_of(field), 0, UNKNOWN, digest};
    } else if (tag == JIT_OPTION) {
        strings_add(&compile->options, text_of(field));
    } else if (tag == JIT_LIBRARY) {
        compile->library = text_of(field);
    } else if (tag == JIT_NAME && field.size) {
        compile->name = text_or(compile->name, text_of(field));
    } else if (tag == JIT_SOURCE) {
        compile->source = text_of(field);
    } else if (tag == JIT_LOG) {
        compile->log = text_of(field);
    } else if (tag == JIT_OUTPUT) {
        compile->output = field;
    }
}

bool jit_read(struct bytes file, struct jit_compile *compile)
{
    *compile = (struct jit_compile){0};
    for (struct jit_field field; take(&file, &field, sizeof field) && field.size <= file.size;) {
        read_field(compile, field.tag, (struct bytes){file.data, field.size});
        file = (struct bytes){file.data + field.size, file.size - field.size};
    }
    if (!compile->started_at)
        compile->started_at = compile->last_call_at;
    return compile->pid > 0 && compile->library;
}

/* The word before the first parenthesis after __global__, attributes aside. */
static const char *kernel_in_source(const char *source)
{
    const char *code = source_code_of(text_or(source, ""));
    for (const char *at = source_find_word(code, code, "__global__"); at && *at && *at != '{';) {
        size_t length = strspn(at, DEMANGLE_WORD);
        const char *word = text_copy_n(at, length);
        at += length + strspn(at + length, WORDS_BLANKS);
        if (length && *at == '(' && !text_starts(word, "__") && !isdigit((unsigned char)*word))
            return word;
        at += !length && *at && !strchr(DEMANGLE_WORD, *at);
    }
    return NULL;
}

static const char *kernel_in_ptx(const char *ptx)
{
    const char *name = ptx ? text_after(strstr(ptx, ".entry "), ".entry ") : NULL;
    if (!name)
        return NULL;
    const char *symbol = text_copy_n(name, strspn(name, DEMANGLE_WORD));
    return demangle_last_name(demangle_function(demangle_short(symbol)));
}

/* For a compile that has given no kernel, or none yet. */
static const char *likely_name(const struct jit_compile *compile)
{
    const char *kernel =
        compile->ptx.size ? kernel_in_ptx(compile->source) : kernel_in_source(compile->source);
    return text_or(kernel, path_stem(text_or(compile->name, "")));
}

struct unit jit_unit(const struct jit_compile *compile, const char *root)
{
    struct unit unit = {.root = root,
                        .language = compilers[compile->compiler].language,
                        .object = {.bytes = UNKNOWN, .host_code_bytes = UNKNOWN},
                        .launch_code_bytes = UNKNOWN};
    units_name_by_kernel(&unit, likely_name(compile), compilers[compile->compiler].suffix);
    return unit;
}

/* "" unless the file's constants hold `mark`; else the version of its toolkit, or "?". */
static const char *search_constants(const char *path, const char *mark)
{
    struct bytes image = file_map(path);
    struct elf elf;
    struct bytes rest =
        elf_open(image, &elf) ? elf_find(&elf, ".rodata").contents : (struct bytes){0};
    const char *version = "", *at;
    if (rest.size && memmem(rest.data, rest.size, mark, strlen(mark)))
        version = "?";
    while (rest.data && text_equal(version, "?") &&
           (at = memmem(rest.data, rest.size, VERSION_MARK, strlen(VERSION_MARK)))) {
        rest = (struct bytes){at + 1, rest.size - (size_t)(at + 1 - rest.data)};
        const char *number = strstr(text_copy_n(rest.data, MIN(rest.size, 64)), ", V");
        if (number && isdigit((unsigned char)number[3]))
            version = text_copy_n(number + 3, strspn(number + 3, "0123456789."));
    }
    file_unmap(image);
    return version;
}

static const char *recall_or_search(const char *path, const char *mark, struct db *db)
{
    uint64_t identity = hash_text(file_identity(path), mark);
    const char *version = store_recall_version(db, identity);
    if (!version) {
        version = search_constants(path, mark);
        store_write_version(db, identity, version);
    }
    return version;
}

bool jit_is_built_into(const char *path, struct db *db)
{
    return *recall_or_search(path, NVRTC_MARK, db);
}

static void read_options(struct record *record, const struct jit_compile *compile)
{
    FOR_EACH (option, &compile->options)
        *LIST_ADD(&record->flags) =
            (struct flag){.spelling = *option, .origin = ORIGIN_COMMAND_LINE};
    struct strings argv = {0};
    strings_add(&argv, record->compiler);
    strings_add_all(&argv, compile->options.items);
    record->argv = json_array(&argv);
    record->effective = flags_of_jit(&compile->options);
}

/* The program does other things between its calls of nvJitLink, so those are steps, and the unit's
 * time is their sum. Only the calling thread's CPU time is known. */
static struct usage add_steps(struct record *record, const struct jit_compile *compile)
{
    bool has_threads = words_have(&compile->options, "-split-compile* --split-compile*");
    const struct strings *archs = &record->effective.archs;
    struct usage sum = {0, 0, UNKNOWN};
    FOR_EACH (call, &compile->calls) {
        bool is_last = call == compile->calls.items + compile->calls.count - 1;
        struct step *step = LIST_ADD(&record->steps);
        *step = (struct step){.phase = jit_phase(compile),
                              .program = drivers[record->driver].name,
                              .arch = archs->count ? archs->items[0] : NULL,
                              .offset_s = call->offset_s,
                              .usage = call->usage,
                              .exit_status = is_last && compile->has_failed,
                              .output_bytes = is_last ? record->units.items->object.bytes : UNKNOWN,
                              .front_end_s = UNKNOWN};
        step->usage.cpu_s = has_threads ? UNKNOWN : step->usage.cpu_s;
        sum.wall_s += step->usage.wall_s;
        sum.cpu_s =
            sum.cpu_s < 0 || step->usage.cpu_s < 0 ? UNKNOWN : sum.cpu_s + step->usage.cpu_s;
        record->usage = (struct usage){step->offset_s + step->usage.wall_s, sum.cpu_s, UNKNOWN};
    }
    return sum;
}

static void add_digest(void *sum, const struct symbol *symbol)
{
    *(uint64_t *)sum += symbol->digest;
}

/* Of the code and the data. A whole cubin also holds the name of its source, which may be a
 * temporary one. */
static uint64_t hash_output(struct bytes output)
{
    uint64_t sum = 0;
    struct elf elf;
    if (elf_open(output, &elf))
        cubin_walk_symbols(&elf, add_digest, &sum);
    else
        ptx_walk_symbols(output, add_digest, &sum);
    return sum || !output.size ? sum : hash_bytes(0, output.data, output.size);
}

static void read_output(struct record *record, struct unit *unit, struct bytes output)
{
    struct code_list entries = code_find(output, NULL);
    FOR_EACH (entry, &entries) {
        code_read(entry, NULL, FATBIN_LARGEST_ENTRY, &unit->kernels, &unit->functions);
        record->effective.archs = (struct strings){0};
        strings_add(&record->effective.archs, entry->arch);
    }
    unit->sizes = entries.count ? sizes_read(output, NULL, 0) : (struct size_list){0};
    unit->object = (struct object){.digest = hash_bytes(0, output.data, output.size),
                                   .bytes = (int64_t)output.size,
                                   .has_device_code = true};
}

static void add_headers(struct unit *unit, const struct jit_compile *compile)
{
    if (!compile->headers.count)
        return;
    *LIST_ADD(&unit->headers) = (struct header){unit->source, UNKNOWN, UNKNOWN, 0};
    FOR_EACH (given, &compile->headers) {
        struct header *header = LIST_ADD(&unit->headers);
        *header = *given;
        header->path = text_format("%s/%s", path_folder(unit->source), given->path);
    }
    unit->headers_are_partial = true;
}

static void add_unit(struct record *record, const struct jit_compile *compile)
{
    struct unit *unit = LIST_ADD(&record->units);
    *unit = jit_unit(compile, record->build.root);
    if (compile->output.size)
        read_output(record, unit, compile->output);
    units_name_by_kernel(unit, likely_name(compile), compilers[compile->compiler].suffix);
    unit->outcome = compile->has_failed ? UNIT_UNRANKED : UNIT_MEASURED;
    unit->usage = add_steps(record, compile);
    unit->source_digest = compile->source_digest;
    add_headers(unit, compile);
    digests_of_given(record, unit, hash_output(compile->output));
    units_name_jit_output(unit);
}

static bool is_this_ptx(const struct fatbin_entry *entry, struct jit_ptx ptx)
{
    if (entry->kind != CODE_PTX || entry->unpacked_size - ptx.size > PTX_PADDING)
        return false;
    struct bytes text = fatbin_open(entry, FATBIN_LARGEST_ENTRY);
    bool is_same = text.size >= ptx.size && hash_bytes(0, text.data, ptx.size) == ptx.digest;
    fatbin_close(entry, text);
    return is_same;
}

/* This PTX's architecture and then those of the code beside it, unless the file lacks the PTX or
 * has machine code for the GPU there. A program may tell the driver to compile the PTX all the
 * same. */
static const char *code_beside(const char *path, struct jit_ptx ptx, int gpu_arch)
{
    struct bytes image = file_map(path);
    struct code_list entries = code_find(image, NULL);
    struct strings archs = {0};
    const char *own = NULL;
    bool has_code = false;
    FOR_EACH (entry, &entries) {
        if (entry->is_first && own && !has_code)
            break;
        if (entry->is_first) {
            archs = (struct strings){0};
            own = NULL;
            has_code = false;
        }
        if (!own && is_this_ptx(entry, ptx))
            own = entry->arch;
        else
            strings_add_once(&archs, entry->arch);
        has_code |= entry->kind == CODE_CUBIN && gpu_code_fits(entry->arch, gpu_arch);
    }
    file_unmap(image);
    if (!own || has_code)
        return NULL;
    archs = strings_without(&archs, &(struct strings){&own, 1, 0});
    return archs.count ? text_format("%s, %s", own, strings_join(&archs, ", ")) : own;
}

static void note_size(struct hash_map *sizes, uint64_t file, uint64_t size)
{
    ARENA_LASTING;
    *hash_map_at(sizes, hash_number(file, (int64_t)size)) = 1;
}

/* Libraries hold gigabytes and a process may compile hundreds of times, so each is walked once. */
static bool has_ptx_of_size(struct hash_map *sizes, const char *path, uint64_t size)
{
    uint64_t file = file_identity(path);
    if (!hash_map_get(sizes, hash_number(file, 0))) {
        struct bytes image = file_map(path);
        struct code_list entries = code_find(image, NULL);
        FOR_EACH (entry, &entries)
            if (entry->kind == CODE_PTX)
                note_size(sizes, file, entry->unpacked_size);
        note_size(sizes, file, 0);
        file_unmap(image);
    }
    for (uint64_t padded = size; padded <= size + PTX_PADDING; padded++)
        if (hash_map_get(sizes, hash_number(file, (int64_t)padded)))
            return true;
    return false;
}

/* The driver does not say whose PTX it compiles, so that is looked for by its digest. */
static void find_owner(struct record *record, const struct jit_compile *compile,
                       struct hash_map *ptx_sizes)
{
    const struct strings *archs = &record->effective.archs;
    if (!compile->ptx.size || !archs->count)
        return;
    /* For an sm_90 the driver asks for sm_90a, though plain sm_90 code would do. */
    int gpu_arch = (int)text_number_after(archs->items[0], "_");
    FOR_EACH (path, &compile->loaded) {
        const char *code = has_ptx_of_size(ptx_sizes, *path, compile->ptx.size)
                               ? code_beside(*path, compile->ptx, gpu_arch)
                               : NULL;
        if (code) {
            *LIST_ADD(&record->clues) =
                (struct clue){CLUE_PTX_FROM, path_canonical(*path), code, gpu_arch};
            return;
        }
    }
}

struct record jit_record(const struct jit_compile *compile, const struct record *run, struct db *db,
                         struct hash_map *ptx_sizes)
{
    uint64_t process = hash_number(proc_space(), compile->pid);
    const char *version = recall_or_search(compile->library, VERSION_MARK, db);
    struct record record = {
        .id = store_call_id(compile->started_at,
                            hash_number(process, (int64_t)(compile->last_call_at * 1e6))),
        .build = run->build,
        .kind = KIND_COMPILE,
        .driver = compilers[compile->compiler].driver,
        .compiler = path_canonical(compile->library),
        .toolkit_version = isdigit((unsigned char)*version) ? version : NULL,
        .cwd = run->build.folder,
        .exit_status = compile->has_failed,
        .started_at = compile->started_at,
        .machine = {UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN}};
    record.build.has_work = true;
    read_options(&record, compile);
    add_unit(&record, compile);
    record.build.ended_at = record.started_at + record.usage.wall_s;
    clue_add(&record.clues, CLUE_PROCESS, text_format("%ld", compile->pid), NULL);
    find_owner(&record, compile, ptx_sizes);
    failure_clues_keep_error(&record, compile->log);
    return record;
}

enum phase jit_phase(const struct jit_compile *compile)
{
    return compilers[compile->compiler].phase;
}
