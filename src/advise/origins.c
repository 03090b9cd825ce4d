/* The project's functions for whose sake costly kernels are compiled. Only a person can rewrite
 * one, so the change that is tried empties it. */
#include "report/origins.h"
#include "advise/advice.h"
#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "cuda/definitions.h"
#include "cuda/demangle.h"
#include "cuda/source.h"
#include "model/places.h"

#include <string.h>

enum { MOST_ORIGINS = 12, NAMED_CALLEES = 4, SOURCE_LIMIT = 64 * 1024 * 1024 };

/* What others have done about such kernels. The last row is for any other. */
static const struct {
    const char *kernels, *remedy;
} remedies[] = {
    {"Reduce",
     "a reduction makes several kernels for each type and lambda. Where it only tests the "
     "elements, "
     "use a plain kernel that sets a flag, which made files of XGBoost up to 3.7 times faster"},
    {"Sort",
     "a sort is compiled anew for each type, iterator and comparison. Sort plain keys and indexes, "
     "in "
     "one function that all callers share"},
    {NULL,
     "each iterator and lambda makes its own kernels. Write the values to a plain array first, "
     "so that one instance serves; cuDF took a file from 525 s to 74 with cheaper Thrust calls"},
};

/* A function of the project. */
struct site {
    const char *path, *code;
    struct strings callees; /* what it calls in a library */
    struct function_place function;
    int line; /* of that call if it is the only one, or else of the function */
};

struct sites {
    LIST_OF(struct site);
};

/* The first call such as thrust::sort( or cub::DeviceScan:: from `from` on, or NULL. */
static const char *find_library_call(const char *code, const char *from)
{
    for (const char *at = from; (at = strstr(at, "::")); at++) {
        const char *start = at, *word = text_copy_n(at + 2, strspn(at + 2, DEMANGLE_WORD));
        while (start > code && strchr(DEMANGLE_WORD, start[-1]))
            start--;
        if (text_starts(start, "cub::Device") ||
            (text_starts(start, "thrust::") && at[2 + strlen(word)] == '(' &&
             !text_among(word,
                         "make_* get tie raw_* device_* min max swap distance advance next prev")))
            return start;
    }
    return NULL;
}

static struct site site_at(const struct own_file *file, size_t offset)
{
    struct site site = {.path = file->path,
                        .code = file->code,
                        .function = definitions_function_at(file->code, offset)};
    const char *start = file->code + site.function.body.open, *first = NULL;
    for (const char *call = start; (call = find_library_call(file->code, call)) &&
                                   call < file->code + site.function.body.close;) {
        size_t length = strspn(call, DEMANGLE_WORD ":");
        strings_add_once(&site.callees, text_copy_n(call, length));
        first = first ? first : call;
        call += length;
    }
    site.line = source_line_of(file->code, site.callees.count == 1 ? first : start);
    return site;
}

static const struct sites *sites_in(const struct own_file *file)
{
    static struct hash_map known;
    struct sites *sites = hash_map_find(&known, hash_text(0, file->path));
    if (sites)
        return sites;
    sites = hash_map_put(&known, hash_text(0, file->path), ARENA_NEW(struct sites));
    for (const char *at = file->code; (at = find_library_call(file->code, at));) {
        struct site site = site_at(file, (size_t)(at - file->code));
        at =
            site.function.body.close ? file->code + site.function.body.close : strstr(at, "::") + 2;
        if (site.function.body.close)
            *LIST_ADD(sites) = site;
    }
    return sites;
}

/* Without a path if the origin's name does not lead to a function. */
static struct site site_of(const struct rollup *origin)
{
    struct own_files files = places_files(origin->first.unit, false);
    struct place place =
        origin->first.origin <= ORIGIN_FUNCTION
            ? places_of_origin(&files, (struct origin){origin->label.name, origin->first.origin})
            : (struct place){0};
    FOR_EACH (file, &files) {
        const char *at = file->code;
        for (int line = 1; file->path == place.path && line < place.line; line++)
            at = strchr(at, '\n') + 1;
        at = file->path == place.path ? strchr(at, '{') : NULL;
        struct site site = at ? site_at(file, (size_t)(at + 1 - file->code)) : (struct site){0};
        if (site.function.body.close)
            return site;
    }
    return (struct site){0};
}

/* No edit if the file is not at its recorded path. Of two functions that share a line, as a lambda
 * and its host do, the later is emptied. */
static void add_emptied(struct source_edits *edits, const struct site *site)
{
    const char *text = site->path ? file_read(site->path, SOURCE_LIMIT).data : NULL;
    struct braces body = site->function.body;
    if (!text || strlen(text) != strlen(site->code))
        return;
    const char *heading = text_copy_n(site->code + body.heading, body.open - body.heading),
               *result = text_copy_n(
                   heading,
                   (size_t)(source_find_word(heading, heading, site->function.name) - heading)),
               *inside = text_copy_n(site->code + body.open, body.close - body.open),
               *start = text + body.open;
    bool returns =
        !source_find_word(result, result, "void") && source_find_word(inside, inside, "return");
    while (start > text && start[-1] != '\n')
        start--;
    int first = source_line_of(text, start), last = source_line_of(text, text + body.close);
    for (; edits->count; edits->count--) {
        const struct source_edit *earlier = &edits->items[edits->count - 1];
        if (!text_equal(earlier->path, site->path) || earlier->line + earlier->count <= first)
            break;
    }
    *LIST_ADD(edits) = (struct source_edit){
        .path = site->path,
        .line = first,
        .count = last - first + 1,
        .text = text_format("%.*s{%s%.*s\n", (int)(text + body.open - start), start,
                            returns ? " return {}; " : "", (int)strcspn(text + body.close, "\n"),
                            text + body.close)};
}

static struct change emptied(const struct site *sites, size_t count)
{
    struct change change = {0};
    for (size_t i = 0; i < count; i++)
        add_emptied(&change.edits, &sites[i]);
    if (change.edits.count)
        strings_add(&change.added, "-w");
    return change;
}

static const char *place_of(const struct site *site)
{
    return text_format("%s:%d", path_shown(site->path), site->line);
}

/* `files` is a rollup by file and kernel. With `repeats_alone`, each kernel's first copy stays. */
static struct advice aimed_at(const struct advisor *advisor, enum advice_kind kind,
                              struct change change, const struct rollup *files, bool repeats_alone)
{
    struct advice advice = {.kind = kind, .change = change};
    struct hash_map seen = {0};
    FOR_EACH (file, files) {
        double aim_s = 0, all_s = 0;
        FOR_EACH (kernel, *file) {
            /* Two kernels of one name are one only if their code is. */
            bool is_repeat = (*hash_map_at(
                &seen, hash_number((*kernel)->label.key, (int64_t)(*kernel)->sums.digest)))++;
            aim_s += is_repeat || !repeats_alone ? (*kernel)->sums.seconds : 0;
            all_s += (*kernel)->sums.seconds;
        }
        size_t unit = schedule_index_of(advisor->schedule, (*file)->first.unit);
        if (aim_s <= 0)
            continue;
        advice_aim_at(&advice, unit, schedule_work_in(advisor->schedule, unit, ON_ALL, aim_s));
        advice.pieces.items[advice.pieces.count - 1].kept_s =
            schedule_work_in(advisor->schedule, unit, ON_ALL, all_s - aim_s);
    }
    return advice;
}

static const char *remedy_for(const struct rollup *files)
{
    struct rollup *families = rollup_new(GROUPED(BY_KIND));
    FOR_EACH (file, files)
        FOR_EACH (kernel, *file)
            rollup_add_to(families, demangle_family((*kernel)->label.name), (*kernel)->sums);
    struct largest_rows costliest = rollup_largest(families, MEASURE_SECONDS, 1);
    size_t row = 0;
    while (
        remedies[row].kernels &&
        !(costliest.count && text_contains(costliest.items[0]->label.name, remedies[row].kernels)))
        row++;
    return remedies[row].remedy;
}

static void make_call_cheaper(struct advisor *advisor, const struct site *site, const char *name,
                              const struct rollup *files)
{
    struct advice advice = aimed_at(advisor, ADVICE_CHEAPER_CALL, emptied(site, 1), files, false);
    size_t kernels = 0;
    FOR_EACH (file, files)
        kernels += (*file)->count;
    if (site->callees.count)
        name = text_format("the call%s of %s in %s", site->callees.count > 1 ? "s" : "",
                           strings_sample(&site->callees, NAMED_CALLEES), name);
    advice.title = text_format("make %s cheaper%s", name,
                               site->path ? text_format(", at %s", place_of(site)) : "");
    advice.evidence =
        text_format("it makes %s in %s", quantity_of((long long)kernels, "library kernel"),
                    advice_names(advisor, &advice));
    advice.instruction = remedy_for(files);
    advice_add(advisor, advice);
}

static void instantiate_once(struct advisor *advisor, const struct site *site,
                             const struct rollup *origin)
{
    struct advice advice =
        aimed_at(advisor, ADVICE_REPEATED_KERNEL, emptied(site, 1), origin, true);
    advice.title = text_format("compile each instance of %s once%s", origins_name(origin),
                               site->path ? text_format(", at %s", place_of(site)) : "");
    advice.evidence = text_format("%s: the same machine code as another file makes",
                                  advice_names(advisor, &advice));
    advice.instruction =
        "launch it from a host function that one .cu file instantiates, and declare that function "
        "'extern template' in the header, as ggml does";
    if (origin->first.origin == ORIGIN_UNKNOWN)
        advice.instruction = text_format(
            "%s; 'nvcc-trace explain --recompile %s' names the calls that need it",
            advice.instruction, text_shell_word(path_shown(origin->first.unit->source)));
    advice_add(advisor, advice);
}

static void move_out_of_header(struct advisor *advisor, const struct sites *sites,
                               const struct rollup *files)
{
    struct advice advice =
        aimed_at(advisor, ADVICE_INLINE_FUNCTION, emptied(sites->items, sites->count), files, true);
    struct strings headers = {0}, callees = {0}, functions = {0};
    FOR_EACH (site, sites) {
        strings_add_once(&headers, path_shown(site->path));
        strings_add(&functions, text_format("%s (%s:%d)", site->function.name,
                                            path_base(site->path), site->line));
        FOR_EACH (callee, &site->callees)
            strings_add_once(&callees, *callee);
    }
    advice.evidence = text_format("a function that is no template is compiled whether it is called "
                                  "or not, so each of %zu CUDA files makes the kernels of %s",
                                  files->count, strings_sample(&callees, NAMED_CALLEES));
    if (sites->count == 1) {
        advice.title = text_format("move %s out of its header, at %s", sites->items->function.name,
                                   place_of(sites->items));
        advice.instruction = "leave its declaration there, and move its body to one of those files";
    } else {
        advice.title =
            text_format("move %zu functions out of %s", sites->count, strings_join(&headers, ", "));
        advice.instruction = text_format(
            "leave their declarations there, and move to one of those files the bodies of %s",
            strings_join(&functions, ", "));
    }
    advice_add(advisor, advice);
}

/* The library's kernels in `readers`, by file and kernel. With `taken`, only those that all of them
 * have and that it does not hold yet; they are added to it. */
static struct rollup *library_kernels(const struct rollup *all,
                                      const struct measurement_list *readers,
                                      struct hash_map *taken)
{
    struct rollup *own = rollup_new(GROUPED(BY_FILE, BY_KERNEL));
    struct hash_map is_reader = {0}, copies = {0};
    FOR_EACH (unit, readers)
        hash_map_put(&is_reader, (uintptr_t)*unit, *unit);
    FOR_EACH (file, all)
        FOR_EACH (kernel, *file)
            if (taken && !hash_map_get(taken, (*kernel)->label.key))
                *hash_map_at(&copies, (*kernel)->label.key) +=
                    hash_map_find(&is_reader, (uintptr_t)(*file)->first.unit) != NULL;
    FOR_EACH (file, all)
        FOR_EACH (kernel, *file) {
            if (!hash_map_find(&is_reader, (uintptr_t)(*file)->first.unit) ||
                !origin_is_library((*kernel)->label.name) ||
                (taken && hash_map_get(&copies, (*kernel)->label.key) != readers->count))
                continue;
            rollup_add_row(
                own, *kernel,
                (struct cost){
                    .labels = {[BY_FILE] = (*file)->label, [BY_KERNEL] = (*kernel)->label},
                    .from = (*file)->first});
            if (taken)
                *hash_map_at(taken, (*kernel)->label.key) = 1;
        }
    return own;
}

/* A function with a call into a library, and the compiles that read it. */
struct site_use {
    const struct site *site;
    struct measurement_list readers;
    bool has_rivals; /* One of those reads another such function too. */
};

struct site_uses {
    LIST_OF(struct site_use);
};

static struct site_uses find_site_uses(const struct advisor *advisor)
{
    struct site_uses uses = {0};
    struct hash_map places = {0};
    for (size_t unit = 0; unit < advisor->schedule->compiles.count; unit++) {
        const struct measurement *compile = schedule_unit(advisor->schedule, unit);
        struct own_files files =
            advice_is_nvcc(advisor, unit) ? places_files(compile, false) : (struct own_files){0};
        size_t count = 0;
        FOR_EACH (file, &files)
            count += sites_in(file)->count;
        FOR_EACH (file, &files)
            FOR_EACH (site, sites_in(file)) {
                size_t *place = hash_map_at(&places, (uintptr_t)site);
                struct site_use *use = LIST_AT(&uses, place);
                use->site = site;
                use->has_rivals |= count > 1;
                *LIST_ADD(&use->readers) = compile;
            }
    }
    return uses;
}

/* Functions in headers, which the same compiles read. The record cannot tell which of them makes
 * which kernel, so they get one piece of advice. */
struct shared_code {
    struct sites sites;
    const struct measurement_list *readers;
};

struct shared_codes {
    LIST_OF(struct shared_code);
};

static bool is_shared(const struct site_use *use)
{
    return use->readers.count > 1 && !use->site->function.is_template;
}

static int widest_first(const void *left, const void *right)
{
    const struct shared_code *a = left, *b = right;
    return ORDER_OF(b->readers->count, a->readers->count);
}

static struct shared_codes find_shared_code(const struct site_uses *uses)
{
    struct shared_codes codes = {0};
    struct hash_map places = {0};
    FOR_EACH (use, uses) {
        if (!is_shared(use))
            continue;
        uint64_t readers =
            hash_bytes(0, use->readers.items, use->readers.count * sizeof(struct measurement *));
        size_t *place = hash_map_at(&places, readers);
        struct shared_code *code = LIST_AT(&codes, place);
        code->readers = &use->readers;
        *LIST_ADD(&code->sites) = *use->site;
    }
    LIST_SORT(&codes, widest_first);
    return codes;
}

static uint64_t key_of(const struct site *site)
{
    return hash_text((uint64_t)site->line, site->path);
}

/* The names of a library's kernels often hold nothing of the project's, so these go by the source.
 * Returns the functions that got advice, and adds to `taken` the kernels that headers make. */
static struct hash_map advise_by_source(struct advisor *advisor, struct hash_map *taken)
{
    struct site_uses uses = find_site_uses(advisor);
    struct shared_codes codes = find_shared_code(&uses);
    struct rollup *all = schedule_costs(advisor->schedule, GROUPED(BY_FILE, BY_KERNEL));
    struct hash_map advised = {0};
    FOR_EACH (code, &codes) {
        size_t before = advisor->advice.count;
        move_out_of_header(advisor, &code->sites, library_kernels(all, code->readers, taken));
        FOR_EACH (site, &code->sites)
            *hash_map_at(&advised, key_of(site)) = advisor->advice.count - before;
    }
    FOR_EACH (use, &uses) {
        if (is_shared(use) || use->has_rivals)
            continue;
        size_t before = advisor->advice.count;
        make_call_cheaper(advisor, use->site, use->site->function.name,
                          library_kernels(all, &use->readers, NULL));
        *hash_map_at(&advised, key_of(use->site)) = advisor->advice.count - before;
    }
    return advised;
}

/* 'extern template' does nothing for the kernels that a plain function in a header makes. */
static bool is_kernel_template(const struct rollup *origin, const struct hash_map *taken)
{
    FOR_EACH (file, origin)
        FOR_EACH (kernel, *file)
            if (hash_map_get(taken, (*kernel)->label.key))
                return false;
    return origin->first.origin != ORIGIN_TYPE && text_contains(origin->label.name, "<");
}

void advise_on_origins(struct advisor *advisor)
{
    struct hash_map taken = {0}, advised = advise_by_source(advisor, &taken);
    struct largest_rows origins = rollup_largest(schedule_costs(advisor->schedule, ORIGINS_IN_FULL),
                                                 MEASURE_SECONDS, MOST_ORIGINS);
    FOR_EACH (origin, &origins) {
        struct site site = site_of(*origin);
        if (hash_map_get(&advised, key_of(&site)))
            continue;
        if ((*origin)->first.origin == ORIGIN_FUNCTION)
            make_call_cheaper(advisor, &site, origins_name(*origin), *origin);
        else if (is_kernel_template(*origin, &taken))
            instantiate_once(advisor, &site, *origin);
    }
}
