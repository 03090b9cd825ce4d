#include "model/shipped.h"

#include "base/arena.h"
#include "model/details.h"

/* A trend asks again for each state, and a link can have thousands of inputs. */
static void *read_archives_taken(struct history *history, const void *link)
{
    (void)history;
    struct hash_map *paths = ARENA_NEW(struct hash_map);
    struct arena_mark mark = arena_mark();
    struct object_list inputs = {0};
    details_inputs(link, &inputs);
    FOR_EACH (input, &inputs) {
        ARENA_LASTING;
        if (input->member)
            *hash_map_at(paths, hash_text(0, input->path)) = 1;
    }
    arena_release(mark);
    return paths;
}

static const struct hash_map *paths_taken_by(const struct measurement *link)
{
    return history_once(link->build->history, read_archives_taken, link->input_set, link);
}

static bool is_taken(const struct measurement *archive, const struct measurement_list *links)
{
    FOR_EACH (link, links)
        if (hash_map_get(paths_taken_by(*link), hash_text(0, archive->output)))
            return true;
    return false;
}

struct measurement_list shipped_outputs(const struct scope *scope)
{
    struct measurement_list links = {0}, archives = {0}, outputs = {0};
    FOR_EACH (target, &scope->targets) {
        const struct measurement *made = target->made;
        if (!made || made->source || made->output_bytes < 0 || text_ends(made->output, ".o") ||
            made->settings->kind == KIND_DEVICE_LINK)
            continue;
        struct measurement_list *list = text_ends(made->output, ".a") ? &archives : &links;
        *LIST_ADD(list) = made;
    }
    FOR_EACH (link, &links)
        *LIST_ADD(&outputs) = *link;
    FOR_EACH (archive, &archives)
        if (!is_taken(*archive, &links))
            *LIST_ADD(&outputs) = *archive;
    bool has_binary = outputs.count;
    FOR_EACH (target, &scope->targets)
        if (!has_binary && target->made && target->made->output_bytes >= 0)
            *LIST_ADD(&outputs) = target->made;
    return outputs;
}

int64_t shipped_bytes(const struct measurement_list *outputs)
{
    int64_t bytes = outputs->count ? 0 : UNKNOWN;
    FOR_EACH (output, outputs)
        bytes += (*output)->output_bytes;
    return bytes;
}

int64_t shipped_device_bytes(const struct measurement *output, const char *arch)
{
    if (!output || !output->size_set)
        return UNKNOWN;
    struct size_list sizes = details_sizes(output);
    int64_t bytes = 0;
    FOR_EACH (size, &sizes)
        bytes += size->arch && (!arch || text_equal(size->arch, arch)) ? size->shipped_bytes : 0;
    return bytes;
}
