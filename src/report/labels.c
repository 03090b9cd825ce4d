#include "report/labels.h"

#include "base/arena.h"
#include "model/details.h"

#include <string.h>

/* The parts of `output` that not all of `others` have: "debug" for debug/obj/a.o. */
static const char *distinction(const char *output, const struct strings *others)
{
    struct strings parts = strings_split(output, "/");
    size_t head = parts.count - 1, tail = parts.count - 1;
    FOR_EACH (path, others) {
        struct strings other = strings_split(*path, "/");
        for (size_t i = 0; i < head && *path != output; i++)
            if (i >= other.count || !text_equal(parts.items[i], other.items[i]))
                head = i;
        for (size_t i = 0; i < tail && *path != output; i++)
            if (i >= other.count ||
                !text_equal(parts.items[parts.count - 1 - i], other.items[other.count - 1 - i]))
                tail = i;
    }
    struct strings middle = {parts.items + head,
                             head + tail < parts.count ? parts.count - head - tail : 1, 0};
    return strings_join(&middle, "/");
}

/* Leads from each source that has several outputs to the list of them. */
static void *find_outputs_by_source(struct history *history, const void *about)
{
    (void)history;
    const struct scope *scope = about;
    struct hash_map *outputs = ARENA_NEW(struct hash_map), first = {0};
    FOR_EACH (target, &scope->targets) {
        const struct measurement *unit = target->latest;
        if (!unit->source || !unit->output)
            continue;
        uint64_t key = hash_text(0, unit->source);
        const char *earlier = hash_map_find(&first, key);
        struct strings *list = earlier ? hash_map_find(outputs, key) : NULL;
        if (!earlier)
            hash_map_put(&first, key, unit->output);
        else if (!list)
            strings_add(list = hash_map_put(outputs, key, ARENA_NEW(struct strings)), earlier);
        if (list)
            strings_add(list, unit->output);
    }
    return outputs;
}

static const struct hash_map *outputs_by_source(const struct scope *scope)
{
    uint64_t id = hash_number((uintptr_t)scope->build, (int64_t)(uintptr_t)scope->targets.items);
    return history_once(scope->history, find_outputs_by_source, id, scope);
}

const char *labels_of_target(const struct scope *scope, const struct measurement *unit)
{
    const struct strings *outputs =
        unit->source ? hash_map_find(outputs_by_source(scope), hash_text(0, unit->source)) : NULL;
    if (!outputs || !unit->output || !unit->output[strspn(unit->output, "/")])
        return measurement_name(unit);
    return text_format("%s [%s]", measurement_name(unit), distinction(unit->output, outputs));
}

void labels_set_flags(struct table *table, const struct settings *settings)
{
    const struct effective_flags *flags = &settings->effective;
    table_set(table, VALUES(named("device_debug", as_count(flags->device_debug)),
                            named("lineinfo", as_count(flags->lineinfo)),
                            named("host_debug", as_count(flags->host_debug)),
                            named("host_opt", as_text(flags->host_opt)),
                            named("ptxas_opt", as_text(flags->ptxas_opt)),
                            named("maxrregcount", as_count(flags->maxrregcount)),
                            named("fast_math", as_count(flags->fast_math)),
                            named("archs", as_text(settings->archs))));
}

struct value labels_call_id(const struct measurement *unit)
{
    return as_text(unit ? text_format("%lld", (long long)unit->call_id) : NULL);
}

const char *labels_of_flags(const struct measurement *unit)
{
    const struct settings *settings = unit->settings;
    return text_equal(settings->effective.host_opt, "0") && !details_flag_for(unit, "host_opt")
               ? text_replace(settings->label, text_starts(settings->label, "-O0") ? "-O0" : " -O0",
                              text_starts(settings->label, "-O0") ? "no -O" : " no -O")
               : settings->label;
}
