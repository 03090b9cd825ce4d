/* The one value of a template's parameter whose instances cost the most. */
#include "advise/advice.h"
#include "base/quantity.h"
#include "cuda/demangle.h"
#include "cuda/short_names.h"
#include "cuda/source.h"
#include "report/parameters.h"
#include "report/templates.h"

#include <math.h>

/* Of two values, one is seldom spare. */
enum { FAMILIES = 3, LEAST_VALUES = 4 };

static void leave_out(struct schedule *schedule, const struct rollup *family,
                      const struct template_parameter *parameter, struct strings *files)
{
    for (size_t unit = 0; unit < schedule->compiles.count; unit++) {
        const struct measurement *compile = schedule_unit(schedule, unit);
        double seconds = 0;
        FOR_EACH (file, family)
            FOR_EACH (instance, *file) {
                struct strings arguments = (*file)->first.unit == compile
                                               ? source_template_arguments((*instance)->label.name)
                                               : (struct strings){0};
                if (parameter->position < arguments.count &&
                    text_equal(arguments.items[parameter->position],
                               parameter->values->items[0]->label.name))
                    seconds += (*instance)->sums.seconds;
            }
        if (seconds <= 0)
            continue;
        schedule_shorten(schedule, unit, ON_ALL, fmin(seconds / compile->usage.wall_s, 1));
        strings_add(files, compile->source);
    }
}

void advise_on_template_values(struct advisor *advisor)
{
    struct rollup *all = rollup_new(TEMPLATES_IN_FULL);
    FOR_EACH (compile, &advisor->schedule->compiles)
        costs_add(all, compile->unit);
    struct largest_rows families = rollup_largest(all, MEASURE_SECONDS, FAMILIES);
    const struct rollup *family = NULL;
    struct template_parameter best = {0};
    FOR_EACH (each, &families) {
        if (origin_is_library((*each)->label.name))
            continue;
        struct template_parameters parameters = template_parameters(*each);
        FOR_EACH (parameter, &parameters)
            if (parameter->values->count >= LEAST_VALUES &&
                (!family ||
                 parameter->values->items[0]->sums.seconds > best.values->items[0]->sums.seconds)) {
                family = *each;
                best = *parameter;
            }
    }
    if (!family)
        return;
    const char *name = text_replace(demangle_brief(family->label.name), "<...>", ""),
               *value = short_name(best.values->items[0]->label.name);
    struct schedule after = schedule_copy(advisor->schedule);
    struct advice advice = {
        .id = "template-values",
        .group = OTHER_CODE,
        .stands_alone = true,
        .title =
            text_format("if you can do without them, leave out the instances of %s with %s = %s",
                        name, best.name, value),
        .evidence = text_format("%s; those are %s", template_describe_parameter(&best),
                                quantity_of(best.values->items[0]->instances, "instance")),
        .price = "what needs that value must take another, or fails; only you can tell whether "
                 "anything does"};
    advice.evidence = text_replace(advice.evidence, ").;", ");");
    leave_out(&after, family, &best, &advice.files);
    advice.make = advice.cmake = text_format("take %s out of the cases that instantiate it, in %s",
                                             value, advice_names(&advice.files));
    advice_add(advisor, advice, &after);
}
