/* Heavy includes that a file does not need, or that only its host code needs. */
#include "cuda/includes.h"
#include "advise/needs.h"
#include "advise/recipes.h"
#include "base/arena.h"
#include "base/path.h"
#include "base/quantity.h"
#include "cuda/definitions.h"
#include "cuda/source.h"
#include "model/costs.h"

#include <math.h>
#include <string.h>

enum { MOST_FILES = 200, MOST_TRIES = 4 };

static const double heavy_share = 0.2, half = 0.5, dominant_share = 0.7, most_files = 0.6;

/* One #include line of the project, over all the compiles that read it. */
struct include_line {
    const char *includer, *header, *name, *text;
    int line;
    bool is_needed;
    struct indexes units, needing; /* those that can do without it, and those that cannot */
    struct {
        LIST_OF(double);
    } shares; /* of the text of each of `units` */
};

struct include_lines {
    LIST_OF(struct include_line);
    struct hash_map places;
};

static void shorten_reading(struct schedule *schedule, size_t unit, double share)
{
    double host_s = schedule_seconds(schedule, unit, ON_CC1PLUS),
           parsing_s = 0.8 * schedule_seconds(schedule, unit, ON_CUDAFE);
    /* For a C++ file no step tells how long it parsed, and half is taken. */
    schedule_shorten(schedule, unit, ON_CC1PLUS,
                     share * (parsing_s > 0 ? fmin(parsing_s / fmax(host_s, 1e-9), 1) : 0.5));
    schedule_shorten(schedule, unit, ON_CICC, share * (1 - schedule_backend_share(schedule, unit)));
    schedule_shorten(schedule, unit, ON_PREPROCESS | ON_CUDAFE, share);
}

static int line_at(const char *code, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < offset; i++)
        line += code[i] == '\n';
    return line;
}

static void add_host_code_advice(struct advisor *advisor, size_t unit, const char *name,
                                 double share, const char *what, struct variant variant)
{
    struct schedule after = schedule_copy(advisor->schedule);
    struct advice advice = {.id = "move-host-code"};
    shorten_reading(&after, unit, share);
    advice_add_probe(&advice, advisor, unit, variant);
    advice.probes.count = variant.edits.count != 0;
    advice.title = text_format("keep %s out of %s", name, advice_names(&advice.files));
    advice.evidence = text_format(
        "it is %s of that file's text, which nvcc parses three times, and %s",
        quantity_percent(share),
        variant.edits.count ? "only host code uses it" : "its kernels take next to no time");
    advice.make = advice.cmake =
        text_format("move %s to a C++ file that includes it already, and leave the kernels and a "
                    "launcher that takes plain pointers",
                    what);
    advice.price = "editing; a C++ file that did not include it before would take about a quarter "
                   "of the time saved";
    advice_add(advisor, advice, &after);
}

/* The probe leaves out the include and the host functions that use it. */
static void move_host_code(struct advisor *advisor, size_t unit, const struct include_line *include,
                           const struct include_need *need)
{
    const char *source = advice_source(advisor, unit), *code = source_read_code(source);
    struct definition_list definitions = definitions_find(code);
    struct variant variant = {0};
    struct strings moved = {0};
    *LIST_ADD(&variant.edits) = (struct source_edit){source, include->line, 1, ""};
    FOR_EACH (definition, &definitions) {
        const char *text =
            text_copy_n(code + definition->start, definition->end - definition->start);
        int first = line_at(code, definition->start), last = line_at(code, definition->end);
        const struct source_edit *previous = &variant.edits.items[variant.edits.count - 1];
        if (*text == '#' || !needs_is_in(need, text, strlen(text)))
            continue;
        if (text_contains(text, "__global__") || text_contains(text, "__device__") ||
            first < previous->line + previous->count)
            return;
        strings_add_once(&moved, definition->name);
        *LIST_ADD(&variant.edits) = (struct source_edit){source, first, last - first + 1, ""};
    }
    if (moved.count)
        add_host_code_advice(advisor, unit, include->name, need->share,
                             strings_sample(&moved, MOST_TRIES), variant);
}

static bool is_foreign(const struct measurement *unit, const char *path)
{
    return !path_is_under(path, unit->build->root) &&
           !includes_is_system(path, unit->settings->cuda_headers);
}

/* Without the source, a library's header that is nearly all of a file with little code still tells.
 */
static void guess_from_record(struct advisor *advisor, size_t unit)
{
    const struct measurement *compile = schedule_unit(advisor->schedule, unit);
    struct include_tree tree = details_include_tree(compile);
    FOR_EACH (header, &tree) {
        double share = (double)header->bytes / (double)(tree.items[0].bytes + 1);
        if (header->included_by == 0 && share >= dominant_share &&
            is_foreign(compile, header->path) &&
            costs_reading_s(compile) >= dominant_share * compile->usage.wall_s)
            add_host_code_advice(advisor, unit, path_base(header->path), share,
                                 "the functions that use it", (struct variant){0});
    }
}

static uint64_t line_key(const struct include_graph *graph, const struct include_edge *edge)
{
    return hash_text((uint64_t)edge->line, graph->headers->items[edge->from].path);
}

/* A line that cannot be read stays empty. */
static void add_line(struct include_lines *lines, const struct measurement *unit,
                     const struct include_graph *graph, const struct include_edge *edge)
{
    const char *includer = graph->headers->items[edge->from].path,
               *header = graph->headers->items[edge->to].path;
    size_t *place = hash_map_at(&lines->places, line_key(graph, edge));
    struct include_line *line = LIST_AT(lines, place);
    struct strings texts = overlay_read_lines(includer);
    if (texts.items && texts.count >= (size_t)edge->line) {
        struct source_includes spelled = source_find_includes(texts.items[edge->line - 1]);
        *line = (struct include_line){
            .includer = includer,
            .header = header,
            .line = edge->line,
            .text = texts.items[edge->line - 1],
            .name = spelled.count && text_contains(texts.items[edge->line - 1], "<")
                        ? text_format("<%s>", spelled.items[0].name)
                        : includes_name(header,
                                        includes_is_system(header, unit->settings->cuda_headers))};
    }
}

static bool is_heavy(const struct include_graph *graph, const struct include_edge *edge)
{
    struct header_list lost = include_graph_only_through(graph, edge->to, (int)edge->from);
    double all = 0, own = 0;
    FOR_EACH (header, graph->headers)
        all += header->bytes >= 0 ? (double)header->bytes : 1;
    FOR_EACH (header, &lost)
        own += header->bytes >= 0 ? (double)header->bytes : 1;
    return own >= heavy_share * all;
}

static void add_if_heavy(struct include_lines *lines, const struct measurement *compile,
                         const struct include_graph *graph, const struct include_edge *edge)
{
    const char *includer = graph->headers->items[edge->from].path;
    if (!edge->line || !path_is_under(includer, compile->build->root) ||
        includes_is_system(includer, compile->settings->cuda_headers) ||
        hash_map_get(&lines->places, line_key(graph, edge)))
        return;
    struct arena_mark mark = arena_mark();
    bool matters = is_heavy(graph, edge);
    arena_release(mark);
    if (matters)
        add_line(lines, compile, graph, edge);
}

/* Every reader of a line counts, also one in which it weighs little: that one may need it. */
static void add_reader(struct advisor *advisor, struct include_lines *lines, size_t unit,
                       const struct include_graph *graph, const struct include_edge *edge)
{
    const struct measurement *compile = schedule_unit(advisor->schedule, unit);
    size_t known = hash_map_get(&lines->places, line_key(graph, edge));
    struct include_line *line = known && lines->items ? &lines->items[known - 1] : NULL;
    if (!line || line->is_needed || !line->includer)
        return;
    struct include_need need = needs_of(compile, graph, edge);
    line->is_needed = need.by_includer;
    if (need.by_includer && !edge->from && need.share >= half && advice_is_nvcc(advisor, unit) &&
        !need.by_others && is_foreign(compile, line->header))
        move_host_code(advisor, unit, line, &need);
    *LIST_ADD(need.by_others ? &line->needing : &line->units) = unit;
    if (!need.by_others)
        *LIST_ADD(&line->shares) = need.share;
}

/* A name in quotes that was found beside its includer must be spelled anew for another folder. */
static const char *include_for(const struct include_line *line, const char *source)
{
    struct source_includes spelled = source_find_includes(line->text);
    if (spelled.count && text_contains(line->text, "\"") &&
        text_equal(path_real(path_join(path_folder(line->includer), spelled.items[0].name)),
                   path_real(line->header)))
        return text_format("#include \"%s\"\n", path_relative(line->header, path_folder(source)));
    return text_ends(line->text, "\n") ? line->text : text_format("%s\n", line->text);
}

/* A source that needed it through a common header gets the include itself. */
static void add_removal(struct advisor *advisor, struct advice *advice, struct schedule *after,
                        const struct include_line *line)
{
    struct source_edits edits = {0};
    *LIST_ADD(&edits) = (struct source_edit){line->includer, line->line, 1, ""};
    FOR_EACH (unit, &line->needing)
        *LIST_ADD(&edits) = (struct source_edit){advice_source(advisor, *unit), 1, 0,
                                                 include_for(line, advice_source(advisor, *unit))};
    FOR_EACH (edit, &edits)
        *LIST_ADD(&advice->edits) = *edit;
    for (size_t i = 0; i < line->units.count; i++) {
        shorten_reading(after, line->units.items[i], line->shares.items[i]);
        advice_add_probe(advice, advisor, line->units.items[i], (struct variant){.edits = edits});
    }
    FOR_EACH (unit, &line->needing)
        advice_add_probe(advice, advisor, *unit, (struct variant){.edits = edits});
}

static void advise_on_line(struct advisor *advisor, const struct include_line *line)
{
    size_t readers = line->units.count + line->needing.count;
    bool is_common = !text_equal(line->includer, advice_source(advisor, line->units.items[0]));
    if ((double)line->units.count < most_files * (double)readers)
        return;
    struct schedule after = schedule_copy(advisor->schedule);
    const char *place = text_format("%s:%d", path_shown(line->includer), line->line);
    struct advice advice = {.id = is_common ? "heavy-header" : "unused-include",
                            .must_try_all = true,
                            .price = "none; a file that comes to need it must include it again"};
    add_removal(advisor, &advice, &after, line);
    advice.title = text_format("remove %s from %s", line->name, path_shown(line->includer));
    advice.evidence =
        text_format("it brings %s of the text of %s, which %s none of its names",
                    quantity_percent(line->shares.items[0]),
                    is_common ? quantity_of((long long)line->units.count, "file") : "that file",
                    line->units.count > 1 ? "use" : "uses");
    advice.make = advice.cmake = text_format(
        "delete the #include at %s%s", place,
        line->needing.count ? text_format(", and add it to the %s that need it",
                                          quantity_of((long long)line->needing.count, "file"))
                            : "");
    advice_add(advisor, advice, &after);
}

void advise_on_includes(struct advisor *advisor)
{
    struct include_lines lines = {0};
    /* Beyond this many, an include's every reader could not be looked at. */
    bool is_whole = advisor->schedule->compiles.count <= (size_t)2 * MOST_FILES;
    struct indexes longest =
        schedule_units_by_time(advisor->schedule, is_whole ? SIZE_MAX : MOST_FILES);
    struct include_graph *graphs =
        arena_alloc((advisor->schedule->compiles.count + 1) * sizeof *graphs);
    FOR_EACH (unit, &longest) {
        const struct measurement *compile = schedule_unit(advisor->schedule, *unit);
        if (!source_read_code(compile->source)) {
            if (advice_is_nvcc(advisor, *unit))
                guess_from_record(advisor, *unit);
            continue;
        }
        struct header_list *headers = ARENA_NEW(struct header_list);
        *headers = details_headers(compile);
        struct include_graph *graph = &graphs[*unit];
        *graph = include_graph_read(headers);
        FOR_EACH (edge, graph)
            if (graph->is_whole && (is_whole || !edge->from))
                add_if_heavy(&lines, compile, graph, edge);
    }
    FOR_EACH (unit, &longest)
        FOR_EACH (edge, &graphs[*unit])
            add_reader(advisor, &lines, *unit, &graphs[*unit], edge);
    FOR_EACH (line, &lines)
        if (!line->is_needed && line->units.count)
            advise_on_line(advisor, line);
}
