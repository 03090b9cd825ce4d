/* Heavy includes that a file does not need, or that only a little of it needs. */
#include "advise/advice.h"
#include "advise/needs.h"
#include "advise/readers.h"
#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "cuda/definitions.h"
#include "cuda/source.h"

#include <math.h>
#include <string.h>

enum { SEARCHED_FILES = 200, NAMED = 4 };

/* Of a compile's text: what is worth a look, and what is worth a person's time. */
static const double heavy_share = 0.2, dominant_share = 0.5;

/* The lines by which one of the project's files includes one library. */
struct heavy_include {
    const char *includer, *name;
    struct hash_map lines;
    bool is_foreign; /* The library is neither the project's nor the toolkit's. */
};

struct heavy_includes {
    LIST_OF(struct heavy_include);
};

/* One compile that reads such an include. */
struct reader {
    size_t unit;
    struct include_need need;
};

struct readers {
    LIST_OF(struct reader);
};

struct removal {
    const struct advisor *advisor;
    const struct heavy_include *include;
    struct readers readers;
    struct strings lines; /* of the includer */
    const char *code;
    struct definition_list users; /* its definitions that need the library, or one that does */
    struct hash_map user_names;
    struct advice advice;
};

/* Thrust, CUB and libcu++ include each other, so they go only together. */
static const char *library_of(const char *spelled)
{
    const char *top = text_copy_n(spelled, strcspn(spelled, "/"));
    return strchr(spelled, '/') && origin_is_library(text_format("%s::", top))
               ? "a template library"
               : spelled;
}

static void add_if_heavy(struct heavy_includes *found, struct hash_map *known,
                         const struct measurement *unit, const struct include_graph *graph,
                         const struct include_edge *edge)
{
    const char *includer = graph->headers->items[edge->from].path,
               *header = graph->headers->items[edge->to].path;
    if (!edge->line || !needs_is_own(unit, includer) ||
        hash_map_get(known, hash_text((uint64_t)edge->line, includer)))
        return;
    struct arena_mark mark = arena_mark();
    struct strings lines = overlay_read_lines(includer);
    struct source_includes all = source_find_includes(strings_join(&lines, ""));
    struct heavy_include include = {.includer = includer,
                                    .is_foreign =
                                        !needs_is_own(unit, header) &&
                                        !includes_is_system(header, unit->settings->cuda_headers)};
    FOR_EACH (each, &all)
        include.name = each->line == edge->line ? each->name : include.name;
    FOR_EACH (each, &all)
        if (include.name && text_equal(library_of(each->name), library_of(include.name))) {
            ARENA_LASTING;
            *hash_map_at(&include.lines, hash_number(0, each->line)) = 1;
        }
    struct header_list lost = include_graph_only_by(graph, edge->from, &include.lines);
    bool is_heavy = needs_share(graph->headers, &lost) >= heavy_share;
    FOR_EACH (each, &all) {
        ARENA_LASTING;
        if (is_heavy && hash_map_get(&include.lines, hash_number(0, each->line)))
            *hash_map_at(known, hash_text((uint64_t)each->line, includer)) = 1;
    }
    include.name = is_heavy ? text_lasting(include.name) : NULL;
    arena_release(mark);
    if (is_heavy)
        *LIST_ADD(found) = include;
}

/* Every compile that reads the includer counts, also one in which the library weighs little. One
 * that reaches it through a link might not see the edit in a trial, so it is left untried, and the
 * proof then drops the advice. */
static struct readers find_readers(const struct advisor *advisor,
                                   const struct include_graph *graphs,
                                   const struct heavy_include *include)
{
    struct readers readers = {0};
    for (size_t unit = 0; unit < advisor->schedule->compiles.count; unit++)
        FOR_EACH (header, graphs[unit].headers) {
            if (!text_equal(header->path, include->includer))
                continue;
            struct arena_mark mark = arena_mark();
            struct header_list lost = include_graph_only_by(
                &graphs[unit], (size_t)(header - graphs[unit].headers->items), &include->lines);
            {
                ARENA_LASTING;
                *LIST_ADD(&readers) =
                    (struct reader){unit, needs_of(schedule_unit(advisor->schedule, unit),
                                                   graphs[unit].headers, &lost)};
            }
            arena_release(mark);
        }
    return readers;
}

static bool needs_library(const struct removal *removal, const char *code, size_t length)
{
    FOR_EACH (reader, &removal->readers)
        if (needs_is_in(&reader->need.names, code, length))
            return true;
    return needs_is_in(&removal->user_names, code, length);
}

/* A definition can only use those before it. */
static void find_users(struct removal *removal)
{
    struct definition_list definitions = definitions_find(removal->code);
    FOR_EACH (definition, &definitions)
        if (needs_library(removal, removal->code + definition->start,
                          definition->end - definition->start)) {
            *LIST_ADD(&removal->users) = *definition;
            *hash_map_at(&removal->user_names, hash_text(0, definition->name)) = 1;
        }
}

/* The lines of a definition, with the comment above it. */
static struct source_edit lines_of(const struct removal *removal,
                                   const struct definition *definition)
{
    int first = source_line_of(removal->code, removal->code + definition->start),
        last = source_line_of(removal->code, removal->code + definition->end);
    while (first > 1 && text_starts(removal->lines.items[first - 2], "//"))
        first--;
    return (struct source_edit){
        .path = removal->include->includer, .line = first, .count = last - first + 1, .text = ""};
}

/* An empty line stays in place of each, so that no line changes its number. Returns the old text.
 */
static const char *remove_includes(struct removal *removal)
{
    struct buffer old = {0};
    for (size_t i = 0; i < removal->lines.count; i++) {
        const char *line = removal->lines.items[i];
        if (!hash_map_get(&removal->include->lines, hash_number(0, (int64_t)i + 1)))
            continue;
        buffer_format(&old, "%s%s", line, text_ends(line, "\n") ? "" : "\n");
        *LIST_ADD(&removal->advice.change.edits) =
            (struct source_edit){.path = removal->include->includer,
                                 .line = (int)i + 1,
                                 .count = 1,
                                 .text = text_ends(line, "\r\n") ? "\r\n" : "\n"};
    }
    return buffer_text(&old);
}

/* The text that opens the namespaces around a definition, or that closes them. */
static const char *namespaces_of(const struct removal *removal, const struct definition *definition,
                                 bool closes)
{
    struct braces_list around = definitions_around(removal->code, definition->start);
    struct buffer text = {0};
    FOR_EACH (braces, &around) {
        struct strings words = strings_split(
            text_copy_n(removal->code + braces->heading, braces->open - braces->heading),
            " \t\r\n");
        buffer_add(&text, closes ? "}\n" : text_format("%s {\n", strings_join(&words, " ")));
    }
    return buffer_text(&text);
}

static void add_text(struct removal *removal, const char *path, const char *text)
{
    *LIST_ADD(&removal->advice.change.edits) =
        (struct source_edit){.path = path, .line = 1, .text = text};
}

/* The new header has the library's includes and the definitions that need them. */
static void split_header(struct removal *removal, const char *path, const char *includes)
{
    const char *includer = removal->include->includer, *open = "";
    add_text(removal, path,
             text_format("#pragma once\n\n#include \"%s\"\n%s", path_base(includer), includes));
    FOR_EACH (user, &removal->users) {
        struct source_edit edit = lines_of(removal, user);
        const char *wanted = namespaces_of(removal, user, false);
        if (!text_equal(open, wanted))
            add_text(removal, path,
                     text_format(
                         "%s\n%s",
                         user > removal->users.items ? namespaces_of(removal, user - 1, true) : "",
                         wanted));
        open = wanted;
        add_text(removal, path, "\n");
        *LIST_ADD(&removal->advice.change.edits) = edit;
        *LIST_ADD(&removal->advice.change.edits) = (struct source_edit){
            path,
            1,
            0,
            strings_join(
                &(struct strings){removal->lines.items + edit.line - 1, (size_t)edit.count, 0}, ""),
            includer,
            edit.line};
    }
    add_text(
        removal, path,
        text_format("\n%s",
                    namespaces_of(removal, &removal->users.items[removal->users.count - 1], true)));
}

/* A name in quotes that lies beside the old includer must be spelled anew for another folder. The
 * lines go before the file's first include, and so within its guard. */
static struct source_edit restoring(const struct advice *advice, const char *path)
{
    struct strings lines = overlay_read_lines(path),
                   wanted = strings_split(advice->lost_include, "\r\n");
    struct source_includes present = source_find_includes(strings_join(&lines, ""));
    const char *folder = path_folder(advice->change.edits.items->path);
    struct buffer text = {0};
    FOR_EACH (line, &wanted) {
        struct source_includes spelled = source_find_includes(*line);
        const char *beside = spelled.count && strchr(*line, '"')
                                 ? path_absolute(path_join(folder, spelled.items->name))
                                 : NULL;
        bool is_beside = beside && file_exists(beside);
        FOR_EACH (edit, &advice->change.edits)
            is_beside |= text_equal(edit->path, beside);
        buffer_format(&text, "%s%s",
                      is_beside
                          ? text_format("#include \"%s\"", path_relative(beside, path_folder(path)))
                          : *line,
                      lines.count && text_ends(lines.items[0], "\r\n") ? "\r\n" : "\n");
    }
    return (struct source_edit){
        .path = path, .line = present.count ? present.items->line : 1, .text = buffer_text(&text)};
}

struct source_edit includes_restoring(const struct advice *advice, const struct measurement *unit)
{
    return restoring(advice, unit->source);
}

/* A C++ file has no step that only parses, so all of its time stands in. */
static double reading_s(const struct advisor *advisor, size_t unit)
{
    if (!advice_is_nvcc(advisor, unit))
        return schedule_seconds(advisor->schedule, unit, ON_ALL);
    return schedule_work_in(advisor->schedule, unit, ON_ALL,
                            costs_reading_s(schedule_unit(advisor->schedule, unit)));
}

/* Those of a compile's own files that use what was taken out. */
static struct strings files_in_need(const struct removal *removal, const struct reader *reader)
{
    struct strings files = {0};
    FOR_EACH (path, &reader->need.staying) {
        const char *code = text_or(source_read_code(*path), "");
        if (!text_equal(*path, removal->include->includer) &&
            (needs_is_in(&reader->need.names, code, strlen(code)) ||
             needs_is_in(&removal->user_names, code, strlen(code))))
            strings_add(&files, *path);
    }
    return files;
}

/* The files that need what was taken out get an include of their own. Returns how many they are.
 * Where other compiles read such a file and do without the include, the source gets it instead. */
static size_t aim_at_readers(struct removal *removal)
{
    struct strings *needs = arena_alloc(removal->readers.count * sizeof *needs);
    struct strings needing = {0}, shared = {0};
    for (size_t i = 0; i < removal->readers.count; i++) {
        const struct reader *reader = &removal->readers.items[i];
        needs[i] = files_in_need(removal, reader);
        advice_aim_at(
            &removal->advice, reader->unit,
            needs[i].count ? 0 : reader->need.share * reading_s(removal->advisor, reader->unit));
    }
    for (size_t i = 0; i < removal->readers.count; i++) {
        const char *source =
            schedule_unit(removal->advisor->schedule, removal->readers.items[i].unit)->source;
        FOR_EACH (path, &needs[i]) {
            if (!strings_contain(&needing, *path) && !strings_contain(&shared, *path) &&
                readers_beside_advice(removal->advisor, &removal->advice, *path))
                strings_add(&shared, *path);
            strings_add_once(&needing, strings_contain(&shared, *path) ? source : *path);
        }
    }
    FOR_EACH (path, &needing)
        *LIST_ADD(&removal->advice.change.edits) = restoring(&removal->advice, *path);
    return needing.count;
}

static const char *names_of_users(const struct removal *removal)
{
    struct strings names = {0};
    FOR_EACH (user, &removal->users)
        strings_add_once(&names, user->name);
    return strings_sample(&names, NAMED);
}

static void take_out(struct advisor *advisor, struct removal *removal, bool is_header)
{
    struct advice *advice = &removal->advice;
    const char *includer = removal->include->includer, *name = removal->include->name;
    const char *path =
        text_format("%s/%s_%s%s", path_folder(includer), path_stem(includer),
                    path_stem(text_copy_n(name, strcspn(name, "/"))), path_suffix(includer));
    if (removal->users.count && file_exists(path))
        return;
    advice->kind = is_header ? ADVICE_HEAVY_HEADER : ADVICE_UNUSED_INCLUDE;
    advice->lost_include = remove_includes(removal);
    advice->title = text_format("remove %s from %s", name, path_shown(includer));
    if (removal->users.count) {
        split_header(removal, path, advice->lost_include);
        advice->lost_include = text_format("#include \"%s\"", path_base(path));
        advice->title =
            text_format("split %s, so that few files read %s", path_shown(includer), name);
    }
    size_t needing = aim_at_readers(removal);
    advice->evidence = text_format(
        "%s of the %zu that read it seem to use no name from it%s%s",
        quantity_of((long long)advice_files(advisor, advice).count, "compile"),
        removal->readers.count,
        removal->users.count
            ? text_format("; %s would move to %s", names_of_users(removal), path_base(path))
            : "",
        needing ? text_format("; %s would get an include", quantity_of((long long)needing, "file"))
                : "");
    advice->price =
        is_header ? "files that this build did not compile may need that include too" : NULL;
    advice->lost_include = is_header ? advice->lost_include : NULL;
    advice_add(advisor, *advice);
}

static void move_host_code(struct advisor *advisor, struct advice advice, size_t unit,
                           const char *library, double share, const char *what)
{
    advice.kind = ADVICE_MOVE_HOST_CODE;
    advice_aim_at(&advice, unit, share * reading_s(advisor, unit));
    advice.title = text_format("keep %s out of %s", library, advice_names(advisor, &advice));
    advice.evidence = text_format("it is %s of that file's text, which nvcc parses three times",
                                  quantity_percent(share));
    advice.instruction = text_format(
        "move %s to a C++ file that includes it already, and leave the kernels and a launcher that "
        "takes plain pointers, as PyTorch advises for extensions",
        what);
    advice_add(advisor, advice);
}

/* Code that makes a library's kernels needs nvcc. `names` are the library's words, or NULL if they
 * are unknown. CUB has its empty kernel in any file that reads it. */
static bool makes_kernels_of(const struct measurement *unit, const struct hash_map *names)
{
    struct rollup *kernels = costs_of(unit, GROUPED(BY_KERNEL));
    FOR_EACH (kernel, kernels) {
        const char *name = (*kernel)->label.name;
        if (!text_contains(name, "EmptyKernel") &&
            (names ? needs_is_in(names, name, strcspn(name, "<(")) : origin_is_library(name)))
            return true;
    }
    return false;
}

static void leave_to_host(struct advisor *advisor, struct removal *removal)
{
    const struct reader *reader = removal->readers.items;
    if (!removal->include->is_foreign || reader->need.share < dominant_share ||
        !advice_is_nvcc(advisor, reader->unit) ||
        makes_kernels_of(schedule_unit(advisor->schedule, reader->unit), &reader->need.names))
        return;
    remove_includes(removal);
    FOR_EACH (user, &removal->users) {
        const char *text = text_copy_n(removal->code + user->start, user->end - user->start);
        if (text_contains(text, "__global__") || text_contains(text, "__device__"))
            return;
        *LIST_ADD(&removal->advice.change.edits) = lines_of(removal, user);
    }
    move_host_code(advisor, removal->advice, reader->unit, removal->include->name,
                   reader->need.share, names_of_users(removal));
}

/* Without the source, a library's header that is most of a file that does little but read still
 * tells. */
static void guess_from_record(struct advisor *advisor, size_t unit)
{
    const struct measurement *compile = schedule_unit(advisor->schedule, unit);
    struct include_tree tree = details_include_tree(compile);
    FOR_EACH (header, &tree) {
        double share = (double)header->bytes / (double)(tree.items[0].bytes + 1);
        if (header->included_by == 0 && !header->is_system &&
            !needs_is_own(compile, header->path) &&
            share * costs_reading_s(compile) >= dominant_share * compile->usage.wall_s &&
            !makes_kernels_of(compile, NULL))
            move_host_code(advisor, (struct advice){0}, unit, path_base(header->path), share,
                           "the functions that use it");
    }
}

static void advise_on(struct advisor *advisor, const struct include_graph *graphs,
                      const struct heavy_include *include)
{
    struct removal removal = {.advisor = advisor,
                              .include = include,
                              .readers = find_readers(advisor, graphs, include),
                              .lines = overlay_read_lines(include->includer),
                              .code = source_read_code(include->includer)};
    if (!removal.code || !removal.readers.count)
        return;
    bool is_header = !text_equal(
        include->includer, schedule_unit(advisor->schedule, removal.readers.items->unit)->source);
    find_users(&removal);
    if (!is_header && removal.users.count)
        leave_to_host(advisor, &removal);
    /* A proof covers only what this build compiled. */
    else if (!readers_outside_build(advisor->schedule, include->includer))
        take_out(advisor, &removal, is_header);
}

/* What only an include brings is part of what it brought first, which the record tells at once. */
static void find_heavy(struct heavy_includes *found, struct hash_map *known,
                       const struct measurement *unit, const struct include_graph *graph)
{
    struct include_tree tree = includes_tree(graph->headers, unit->settings->cuda_headers);
    FOR_EACH (edge, graph)
        if (graph->is_whole && tree.items && tree.items[edge->to].included_by == (int)edge->from &&
            (double)tree.items[edge->to].bytes >= heavy_share / 2 * (double)tree.items[0].bytes)
            add_if_heavy(found, known, unit, graph, edge);
}

void advise_on_includes(struct advisor *advisor)
{
    const struct schedule *schedule = advisor->schedule;
    struct include_graph *graphs = arena_alloc((schedule->compiles.count + 1) * sizeof *graphs);
    struct heavy_includes found = {0};
    struct hash_map known = {0};
    for (size_t unit = 0; unit < schedule->compiles.count; unit++) {
        struct header_list *headers = ARENA_NEW(struct header_list);
        if (file_exists(schedule_unit(schedule, unit)->source))
            *headers = details_headers(schedule_unit(schedule, unit));
        else if (advice_is_nvcc(advisor, unit))
            guess_from_record(advisor, unit);
        graphs[unit] = include_graph_read(headers);
    }
    struct indexes longest = schedule_units_by_time(schedule, SEARCHED_FILES);
    FOR_EACH (unit, &longest)
        find_heavy(&found, &known, schedule_unit(schedule, *unit), &graphs[*unit]);
    FOR_EACH (include, &found)
        advise_on(advisor, graphs, include);
}
