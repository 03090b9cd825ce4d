/* Finds the project's header that brings most of a file's new preprocessed text. */
#include "analyze/headers.h"
#include "base/arena.h"
#include "base/path.h"
#include "base/quantity.h"
#include "compare/comparison.h"

#include <string.h>

static uint64_t header_key(const struct inclusion *header, const struct shot *shot)
{
    if (header->is_system)
        return hash_text(0, headers_name(header));
    return hash_text(0, path_is_under(header->path, shot->root) ? header->path + strlen(shot->root)
                                                                : path_base(header->path));
}

struct growth {
    double bytes;                     /* its own, and that of the new headers that it brings */
    const struct inclusion *newcomer; /* the heaviest of those */
};

/* New text is charged to the nearest file above it that was there before. */
static struct growth *measure_growth(const struct shot *light_shot, const struct shot *heavy_shot,
                                     const struct include_tree *heavy)
{
    struct include_tree light =
        headers_tree(light_shot->db, light_shot->header_set, light_shot->cuda_headers);
    struct hash_map old_bytes = {0};
    FOR_EACH (header, &light)
        *hash_map_at(&old_bytes, header_key(header, light_shot)) = (size_t)header->own_bytes + 1;
    struct growth *growth = arena_alloc(heavy->count * sizeof *growth);
    for (size_t i = heavy->count; i--;) {
        const struct inclusion *header = &heavy->items[i];
        size_t old = *hash_map_at(&old_bytes, header_key(header, heavy_shot));
        growth[i].bytes += header->own_bytes - (old ? (double)old - 1 : 0);
        if (header->included_by < 0 || (old && !header->is_system))
            continue;
        /* An old system header that grew is the toolkit's doing, unless a new one took it over. */
        struct growth *above = &growth[header->included_by];
        if (old && !heavy->items[header->included_by].is_system)
            continue;
        above->bytes += growth[i].bytes;
        if (!above->newcomer || growth[i].bytes > growth[above->newcomer - heavy->items].bytes)
            above->newcomer = header;
    }
    return growth;
}

struct cause header_growth_find(const struct shot *light, const struct shot *heavy,
                                bool heavy_is_newer, double least_bytes)
{
    if (!light->header_set)
        return (struct cause){0};
    struct include_tree tree = headers_tree(heavy->db, heavy->header_set, heavy->cuda_headers);
    const struct growth *growth = measure_growth(light, heavy, &tree);
    size_t worst = 0;
    double most = 0;
    for (size_t i = 0; i < tree.count; i++)
        if (!tree.items[i].is_system && (i || growth[i].newcomer) && growth[i].bytes > most)
            most = growth[worst = i].bytes;
    if (most <= least_bytes)
        return (struct cause){0};
    const struct inclusion *newcomer = growth[worst].newcomer;
    const char *name = headers_name(&tree.items[worst]);
    const char *change = newcomer
                             ? text_format("%s includes %s", heavy_is_newer ? "now" : "no longer",
                                           headers_name(newcomer))
                         : heavy_is_newer ? "grew"
                                          : "shrank";
    return (struct cause){"header", worst || !newcomer ? name : headers_name(newcomer),
                          text_format("%s %s: %s %s preprocessed text", name, change,
                                      quantity_bytes(most), heavy_is_newer ? "more" : "less"),
                          0};
}
