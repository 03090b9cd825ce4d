#include "report/templates.h"

#include "base/path.h"
#include "base/quantity.h"
#include "cuda/demangle.h"
#include "cuda/short_names.h"
#include "cuda/source.h"
#include "model/details.h"
#include "report/origins.h"
#include "report/parameters.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { NAMED_TWINS = 3 };

struct table *templates_table(const struct largest_rows *rows, double whole_s)
{
    struct table *table =
        table_new("_template name kind wall_s share cicc_s ptxas_s fatbinary_s host_s code_bytes "
                  "ptx_bytes instances sources where registers");
    FOR_EACH (each, rows) {
        const struct rollup *row = *each;
        const char *name = row->label.name;
        const double *seconds = row->phases->seconds;
        table_add(table,
                  VALUES(as_text(name), as_text(name),
                         as_text(row->first.is_kernel ? "kernel" : "function"),
                         as_real(row->sums.seconds),
                         as_real(whole_s > 0 ? row->sums.seconds / whole_s : UNKNOWN),
                         as_real(seconds[PHASE_CICC]), as_real(seconds[PHASE_PTXAS]),
                         as_real(seconds[PHASE_FATBINARY]),
                         as_real(row->first.unit->launch_code_bytes < 0 ? UNKNOWN
                                                                        : seconds[PHASE_CC1PLUS]),
                         as_count(row->sums.code_bytes), unless_zero(row->sums.ptx_bytes),
                         as_count(text_equal(name, COSTS_UNNAMED) ? UNKNOWN : row->instances),
                         as_count(row->sources),
                         as_text(row->sources > 1 ? quantity_of(row->sources, "file")
                                                  : path_base(row->first.unit->source)),
                         unless_zero(row->sums.registers)));
    }
    short_names_in(table, "_template");
    return table;
}

struct largest_rows templates_down_to(struct largest_rows rows, double least_s)
{
    while (rows.count > 1 && rows.items[rows.count - 1]->sums.seconds < least_s)
        rows.count--;
    return rows;
}

/* How well a template fits a name that a user gave; 0 for not at all. */
static int fit_of(const char *template, const char *name)
{
    const char *wanted = text_copy_n(name, strcspn(name, "<")),
               *own = text_replace(template, "<...>", "");
    if (text_equal(template, name))
        return 3;
    if (text_equal(own, wanted))
        return 2;
    return text_ends(own, text_format("::%s", wanted));
}

struct largest_rows templates_find(const struct rollup *all, const char *name)
{
    struct largest_rows found = {0};
    int best = 1;
    FOR_EACH (row, all) {
        int fit = fit_of((*row)->label.name, name);
        if (fit > best) {
            best = fit;
            found.count = 0;
        }
        if (fit == best)
            *LIST_ADD(&found) = *row;
    }
    return found;
}

/* The short name serves unless it could mean another template. */
static const char *command_to_open(const struct rollup *all, const struct rollup *template)
{
    const char *name = template->label.name,
               *brief = text_replace(demangle_brief(name), "<...>", "");
    struct largest_rows found = templates_find(all, brief);
    return text_format(
        "explain %s",
        text_shell_word(found.count == 1 && found.items[0] == template ? brief : name));
}

void templates_report(struct document *document, const struct scope *scope, enum measure sort,
                      int64_t limit)
{
    struct rollup *all = costs_of_scope(scope, GROUPED(BY_TEMPLATE));
    struct largest_rows rows = rollup_largest(all, sort, limit);
    double whole_s = all->sums.wholes.usage.wall_s, charged_s = costs_named_s(all);
    if (all->count)
        document_lead(document,
                      "Kernels and device functions take about %s of %s of compile time (%s), and "
                      "make %s of machine code",
                      quantity_seconds(charged_s), quantity_seconds(whole_s),
                      quantity_percent(charged_s / fmax(whole_s, 1e-9)),
                      quantity_bytes((double)all->sums.code_bytes));
    else if (scope->targets.count)
        document_lead(document, "No kernel or device function is on record.");
    document_add_object(
        document, "summary",
        table_of(VALUES(named("templates", as_count((int64_t)all->count)),
                        named("charged_s", as_real(charged_s)), named("wall_s", as_real(whole_s)),
                        named("code_bytes", as_count(all->sums.code_bytes)),
                        named("covers", as_text(scope->description)))));
    document_add_table(document, "templates", templates_table(&rows, whole_s),
                       TEMPLATES_COLUMNS "_template,where=in");
    document_say_cut(document, all->count, limit);
    if (all->count)
        document_say(document,
                     "Times are estimates: what each file took beyond parsing, shared by the size "
                     "of the %s.",
                     all->sums.ptx_bytes ? "PTX" : "machine code");
    FOR_EACH (row, &rows)
        if (text_ends((*row)->label.name, "<...>")) {
            document_next(document, command_to_open(all, *row),
                          "what each parameter of the first template costs");
            break;
        }
}

/* Adds an instance to another rollup, where it may also have a label of the view's. */
static void regroup(struct rollup *rollup, const struct rollup *instance, struct label own)
{
    rollup_add_row(rollup, instance,
                   (struct cost){.labels = {[BY_KERNEL] = instance->label, [BY_KIND] = own}});
}

static struct rollup *instances_of(const struct rollup *template)
{
    struct rollup *instances = rollup_new(GROUPED(BY_KERNEL));
    FOR_EACH (file, template)
        FOR_EACH (instance, *file)
            regroup(instances, *instance, label_of(NULL));
    return instances;
}

/* Of a library's template, the origins tell more than the parameters do. */
static void list_origins(struct document *document, const struct rollup *template, int64_t limit)
{
    struct rollup *origins = rollup_new(GROUPED(BY_ORIGIN));
    FOR_EACH (file, template)
        FOR_EACH (each, *file) {
            struct rollup instance = **each;
            struct origin origin = details_origin(instance.first.unit, instance.label.name);
            instance.first.origin = origin.kind;
            rollup_add_row(
                origins, &instance,
                (struct cost){
                    .labels = {[BY_KERNEL] = instance.label, [BY_ORIGIN] = label_of(origin.name)}});
        }
    origins_report(document, origins, template->sums.seconds, limit);
}

static void list_files(struct document *document, const struct rollup *origin, int64_t limit)
{
    struct table *table = table_new("source wall_s code_bytes instances");
    FOR_EACH (file, origin)
        table_add(table, VALUES(as_text((*file)->label.name), as_real((*file)->sums.seconds),
                                as_count((*file)->sums.code_bytes), as_count((*file)->instances)));
    table_sort(table, "wall_s");
    document_add_table(document, "sources", table_head(table, (size_t)limit),
                       "wall_s=time,code_bytes=code,instances=kernels,source=file");
}

static void list_instances(struct document *document, const struct rollup *template, int64_t limit)
{
    struct table *table = table_new("name _instance wall_s code_bytes sources source");
    struct largest_rows rows = rollup_largest(instances_of(template), MEASURE_SECONDS, limit);
    FOR_EACH (row, &rows)
        table_add(table, VALUES(as_text((*row)->label.name), as_text((*row)->label.name),
                                as_real((*row)->sums.seconds), as_count((*row)->sums.code_bytes),
                                as_count((*row)->sources), as_text((*row)->first.unit->source)));
    short_names_in(table, "_instance");
    document_add_table(document, "instances", table,
                       "wall_s=time,code_bytes=code,sources=files,_instance");
}

/* Each copy after the first counts as waste, whether another instance or another file has it. The
 * rows are by the digest of the code, and are named after its first copy. */
static struct rollup *wasted_copies(const struct rollup *template)
{
    struct rollup *wasted = rollup_new(GROUPED(BY_KIND, BY_KERNEL));
    struct hash_map firsts = {0};
    FOR_EACH (file, template)
        FOR_EACH (each, *file) {
            struct rollup copy = **each;
            uint64_t digest = copy.sums.digest;
            const struct rollup *first = digest ? hash_map_find(&firsts, digest) : NULL;
            copy.sums.count = 1;
            if (first)
                regroup(wasted, &copy, (struct label){first->label.name, digest});
            else if (digest)
                hash_map_put(&firsts, digest, *each);
        }
    return wasted;
}

static void list_twins(struct document *document, const struct rollup *template, int64_t limit)
{
    struct rollup *wasted = wasted_copies(template);
    struct largest_rows rows = rollup_largest(wasted, MEASURE_SECONDS, limit);
    struct table *twins = table_new("copies wall_s code_bytes instances");
    struct strings all = {0};
    FOR_EACH (row, &rows) {
        strings_add(&all, (*row)->label.name);
        FOR_EACH (instance, *row)
            strings_add(&all, (*instance)->label.name);
    }
    const char **name = short_names(&all).items;
    FOR_EACH (row, &rows) {
        struct strings names = {0};
        for (size_t i = 0; i <= (*row)->count; i++)
            strings_add_once(&names, *name++);
        strings_sort(&names);
        table_add(twins, VALUES(as_count((*row)->sums.count + 1), as_real((*row)->sums.seconds),
                                as_count((*row)->sums.code_bytes),
                                as_text(strings_sample(&names, NAMED_TWINS))));
    }
    if (wasted->count)
        document_say(document, "The same machine code is made again %s, which takes %s and %s:",
                     quantity_of(wasted->sums.count, "time"),
                     quantity_seconds(wasted->sums.seconds),
                     quantity_bytes((double)wasted->sums.code_bytes));
    document_add_table(document, "identical", twins,
                       "wall_s=wasted,code_bytes=code,copies,instances");
}

void templates_tell_repeats(struct document *document, const struct rollup *files)
{
    struct rollup *origins = rollup_new(GROUPED(BY_ORIGIN));
    struct hash_map seen = {0};
    FOR_EACH (file, files)
        FOR_EACH (each, *file) {
            struct rollup copy = **each;
            if (!copy.sums.digest ||
                !(*hash_map_at(&seen, hash_number(copy.sums.digest, (int64_t)copy.label.key)))++)
                continue;
            struct origin origin = details_origin(copy.first.unit, copy.label.name);
            copy.first.origin = origin.kind;
            rollup_add_row(
                origins, &copy,
                (struct cost){
                    .labels = {[BY_KERNEL] = copy.label, [BY_ORIGIN] = label_of(origin.name)}});
        }
    struct largest_rows rows = rollup_largest(origins, MEASURE_SECONDS, NAMED_TWINS);
    document_add_table(document, "repeated", origins_table(&rows, files->sums.seconds), NULL);
    if (rows.count && origins->sums.seconds >= SMALL_SHARE * files->sums.seconds)
        document_say(
            document,
            "About %s and %s go to kernels that another file compiles too, most for %s (%s).",
            quantity_seconds(origins->sums.seconds),
            quantity_bytes((double)origins->sums.code_bytes), origins_name(rows.items[0]),
            quantity_seconds(rows.items[0]->sums.seconds));
}

void template_report(struct document *document, const struct rollup *template, int64_t limit)
{
    const struct sums *sums = &template->sums;
    document_lead(
        document, "%s takes about %s and makes %s of machine code: %s in %s", template->label.name,
        quantity_seconds(sums->seconds), quantity_bytes((double)sums->code_bytes),
        quantity_of(template->instances,
                    template->first.origin == ORIGIN_OWN ? "instance" : "different kernel"),
        template->sources > 1 ? quantity_of(template->sources, "file")
                              : path_shown(template->first.unit->source));
    document_add_object(document, "summary",
                        table_of(VALUES(named("name", as_text(template->label.name)),
                                        named("wall_s", as_real(sums->seconds)),
                                        named("code_bytes", as_count(sums->code_bytes)),
                                        named("instances", as_count(template->instances)),
                                        named("sources", as_count(template->sources)))));
    if (template->first.origin != ORIGIN_OWN) {
        struct largest_rows itself = {0};
        *LIST_ADD(&itself) = (struct rollup *)template;
        document_add_table(document, "origins", origins_table(&itself, 0), NULL);
        const char *place = origins_place(template);
        document_say(document, "These are a library's kernels, compiled for its sake.%s",
                     place ? text_format(" It is at %s.", place) : "");
        list_files(document, template, limit);
    } else {
        parameters_report(document, template);
    }
    if (origin_is_library(template->label.name))
        list_origins(document, template, limit);
    list_instances(document, template, limit);
    list_twins(document, template, limit);
    const struct rollup *slowest = NULL;
    FOR_EACH (file, template)
        FOR_EACH (instance, *file)
            if (!slowest || (*instance)->sums.seconds > slowest->sums.seconds)
                slowest = *instance;
    if (slowest)
        document_next(document,
                      text_format("explain --recompile %s",
                                  text_shell_word(path_shown(slowest->first.unit->source))),
                      "the functions and loops that make it large");
}
