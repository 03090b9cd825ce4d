#include "report/parameters.h"

#include "base/quantity.h"
#include "cuda/demangle.h"
#include "cuda/macros.h"
#include "cuda/short_names.h"
#include "cuda/source.h"
#include "model/places.h"

#include <math.h>

enum { NAMED_VALUES = 3, SHOWN_VALUES = 6 };

/* A macro may declare the template, and be defined in another file than it is used in. */
static struct strings names_in(const struct own_files *files, const struct macros *macros,
                               const char *template, size_t count)
{
    const char *name = text_replace(demangle_brief(template), "<...>", "");
    struct strings names = {0};
    FOR_EACH (file, files) {
        if (names.count || !text_contains(file->code, name))
            continue;
        names = source_template_parameters(file->code, name, count);
        if (!names.count)
            names = source_template_parameters(macros_expand_with(macros, file->code, name), name,
                                               count);
    }
    return names;
}

static void find_switch(struct template_parameter *parameter, const struct own_files *files,
                        const struct macros *macros)
{
    FOR_EACH (file, files) {
        struct macro_switch found = macros_find_switch(macros, file->code, parameter->name);
        const struct rollup *value = rollup_find(parameter->values, label_of(found.value));
        if (!parameter->macro && value->label.name) {
            parameter->macro = found.macro;
            parameter->kept = value;
        }
    }
}

static void read_source(struct template_parameters *parameters, const struct rollup *template,
                        size_t count)
{
    struct own_files files = places_files(template->first.unit, false);
    struct macros macros = {0};
    FOR_EACH (file, &files)
        macros_read(&macros, file->code);
    struct strings names = names_in(&files, &macros, template->label.name, count);
    if (!names.count) {
        struct own_files system = places_files(template->first.unit, true);
        names = names_in(&system, &macros, template->label.name, count);
    }
    FOR_EACH (parameter, parameters)
        if (parameter->position < names.count && *names.items[parameter->position]) {
            parameter->name = names.items[parameter->position];
            find_switch(parameter, &files, &macros);
        }
}

static void add_instance(struct template_parameters *all, const struct rollup *instance)
{
    struct strings arguments = source_template_arguments(instance->label.name);
    for (size_t i = 0; i < arguments.count; i++) {
        if (i == all->count)
            *LIST_ADD(all) = (struct template_parameter){.name = text_format("#%zu", i + 1),
                                                         .position = i,
                                                         .values = rollup_new(GROUPED(BY_KIND))};
        rollup_add_row(
            all->items[i].values, instance,
            (struct cost){
                .labels = {
                    [BY_KERNEL] = instance->label, [BY_KIND] = label_of(arguments.items[i])}});
    }
}

struct template_parameters template_parameters(const struct rollup *template)
{
    struct template_parameters all = {0}, varied = {0};
    FOR_EACH (file, template)
        FOR_EACH (instance, *file)
            add_instance(&all, *instance);
    FOR_EACH (parameter, &all) {
        struct largest_rows values = rollup_largest(parameter->values, MEASURE_SECONDS, UNKNOWN);
        if (values.count < 2)
            continue;
        parameter->whole_s = fmax(template->sums.seconds, 1e-9);
        parameter->kept = values.items[0];
        *LIST_ADD(&varied) = *parameter;
    }
    if (varied.count)
        read_source(&varied, template, all.count);
    return varied;
}

static struct strings value_names(const struct template_parameter *parameter)
{
    struct strings names = {0};
    FOR_EACH (value, parameter->values)
        strings_add(&names, (*value)->label.name);
    return short_names(&names);
}

const char *template_describe_parameter(const struct template_parameter *parameter)
{
    struct strings parts = {0}, names = value_names(parameter);
    double largest_s = 0;
    for (size_t i = 0; i < names.count; i++) {
        double seconds = parameter->values->items[i]->sums.seconds;
        largest_s += i < NAMED_VALUES ? seconds : 0;
        strings_add(&parts, text_format("%s: %s", names.items[i],
                                        quantity_percent(seconds / parameter->whole_s)));
    }
    const char *largest = text_format("; the three largest are %s of the time",
                                      quantity_percent(largest_s / parameter->whole_s));
    return text_format("%s takes %zu values%s (%s).", parameter->name, parts.count,
                       parts.count > NAMED_VALUES ? largest : "",
                       strings_sample(&parts, SHOWN_VALUES));
}

static double saving_s(const struct template_parameter *parameter, const struct rollup *kept)
{
    return parameter->values->sums.seconds - kept->sums.seconds;
}

const char *template_describe_fixing(const struct template_parameter *parameter)
{
    const char *saving = quantity_seconds(saving_s(parameter, parameter->kept));
    if (parameter->macro)
        return text_format("%s -D%s fixes it to %s, which saves about %s.",
                           template_describe_parameter(parameter), parameter->macro,
                           parameter->kept->label.name, saving);
    return text_format("%s Fixing it to the first saves about %s.",
                       template_describe_parameter(parameter), saving);
}

void parameters_report(struct document *document, const struct rollup *template)
{
    struct template_parameters parameters = template_parameters(template);
    struct table *table =
        table_new("parameter value instances wall_s share code_bytes saving_s macro");
    FOR_EACH (parameter, &parameters) {
        /* Nobody chooses the values of a library's parameters one by one. */
        if (!origin_is_library(template->label.name))
            document_say(document, "%s", template_describe_fixing(parameter));
        FOR_EACH (value, parameter->values)
            table_add(table, VALUES(as_text(parameter->name), as_text((*value)->label.name),
                                    as_count((*value)->instances), as_real((*value)->sums.seconds),
                                    as_real((*value)->sums.seconds / parameter->whole_s),
                                    as_count((*value)->sums.code_bytes),
                                    as_real(saving_s(parameter, *value)),
                                    as_text(*value == parameter->kept ? parameter->macro : NULL)));
    }
    document_add_table(document, "parameters", table, NULL);
}
