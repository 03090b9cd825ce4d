#include "compare/header_changes.h"

#include "base/arena.h"
#include "base/path.h"
#include "base/quantity.h"
#include "model/details.h"

enum { NAMED_HEADERS = 3 };

/* The same for a header in every checkout, and under every toolkit. */
static uint64_t header_key(const char *path, bool is_system, const struct measurement *unit)
{
    if (is_system)
        return hash_text(0, includes_name(path, true));
    return hash_text(0, path_is_under(path, unit->build->root)
                            ? path_relative(path, unit->build->root)
                            : path_base(path));
}

static const char *name_of(const struct inclusion *header)
{
    return includes_name(header->path, header->is_system);
}

struct growth {
    double bytes;                     /* its own, and that of the new headers that it brings */
    const struct inclusion *newcomer; /* the heaviest of those */
};

/* New text is charged to the nearest file above it that was there before. */
static struct growth *measure_growth(const struct measurement *light_unit,
                                     const struct measurement *heavy_unit,
                                     const struct include_tree *heavy)
{
    struct include_tree light = details_include_tree(light_unit);
    struct hash_map old_bytes = {0};
    FOR_EACH (header, &light)
        *hash_map_at(&old_bytes, header_key(header->path, header->is_system, light_unit)) =
            (size_t)header->own_bytes + 1;
    struct growth *growth = arena_alloc(heavy->count * sizeof *growth);
    for (size_t i = heavy->count; i--;) {
        const struct inclusion *header = &heavy->items[i];
        size_t old =
            *hash_map_at(&old_bytes, header_key(header->path, header->is_system, heavy_unit));
        growth[i].bytes += (double)header->own_bytes - (old ? (double)old - 1 : 0);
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

struct cause header_changes_growth(const struct measurement *light, const struct measurement *heavy,
                                   bool heavy_is_newer, double least_bytes)
{
    if (details_amounts(light).text_bytes < 0)
        return (struct cause){0};
    struct include_tree tree = details_include_tree(heavy);
    const struct growth *growth = measure_growth(light, heavy, &tree);
    size_t worst = 0;
    double most = 0;
    for (size_t i = 0; i < tree.count; i++)
        if (!tree.items[i].is_system && (i || growth[i].newcomer) && growth[i].bytes > most)
            most = growth[worst = i].bytes;
    if (most <= least_bytes)
        return (struct cause){0};
    const struct inclusion *newcomer = growth[worst].newcomer;
    const char *name = name_of(&tree.items[worst]);
    const char *change = heavy_is_newer ? "grew" : "shrank";
    if (newcomer)
        change =
            text_format("%s includes %s", heavy_is_newer ? "now" : "no longer", name_of(newcomer));
    return (struct cause){CAUSE_HEADER, worst || !newcomer ? name : name_of(newcomer),
                          text_format("%s %s: %s %s preprocessed text", name, change,
                                      quantity_bytes(most), heavy_is_newer ? "more" : "less"),
                          0, 0};
}

static uint64_t key_in(const struct header *header, const struct measurement *unit)
{
    return header_key(header->path, includes_is_system(header->path, unit->settings->cuda_headers),
                      unit);
}

/* Compilers list headers as they read them, so this one is what brought those after it. */
static const char *first_only_in(const struct measurement *unit, const struct measurement *other)
{
    struct header_list own = details_headers(unit), others = details_headers(other);
    struct hash_map known = {0};
    FOR_EACH (header, &others)
        *hash_map_at(&known, key_in(header, other)) = 1;
    FOR_EACH (header, &own)
        if (header != own.items && !hash_map_get(&known, key_in(header, unit)))
            return includes_name(header->path,
                                 includes_is_system(header->path, unit->settings->cuda_headers));
    return NULL;
}

const char *header_changes_count(const struct measurement *before, const struct measurement *after)
{
    bool has_more = pair_header_growth(before, after) > 0;
    if (!has_more && pair_header_growth(after, before) <= 0)
        return NULL;
    const char *first = has_more ? first_only_in(after, before) : first_only_in(before, after);
    return first ? text_format("%.0f headers, from %.0f, and the first %s is %s",
                               details_amounts(after).headers, details_amounts(before).headers,
                               has_more ? "new one" : "to go", first)
                 : NULL;
}

/* The header that the file at `includer` is the first to bring, of those that `known` lacks. */
static const char *newcomer_of(const struct header_list *headers, size_t includer,
                               const struct hash_map *known, const struct measurement *unit)
{
    FOR_EACH (header, headers) {
        bool is_system = includes_is_system(header->path, unit->settings->cuda_headers);
        if (header->included_by == (int)includer &&
            !hash_map_get(known, header_key(header->path, is_system, unit)))
            return includes_name(header->path, is_system);
    }
    return NULL;
}

struct cause header_changes_edits(const struct measurement *before, const struct measurement *after)
{
    if (before->header_set == after->header_set || !before->text_digest || !after->text_digest ||
        before->text_digest == after->text_digest)
        return (struct cause){0};
    struct header_list old = details_headers(before), new = details_headers(after);
    struct hash_map digests = {0};
    struct strings edited = {0};
    const char *newcomer = NULL;
    FOR_EACH (header, &old)
        *hash_map_at(&digests, key_in(header, before)) = header->digest | 1;
    FOR_EACH (header, &new) {
        size_t digest =
            header->digest ? hash_map_get(&digests, header_key(header->path, false, after)) : 0;
        if (!digest || digest == (header->digest | 1))
            continue;
        strings_add(&edited, path_shown(header->path));
        newcomer =
            newcomer ? newcomer : newcomer_of(&new, (size_t)(header - new.items), &digests, after);
    }
    return (struct cause){
        CAUSE_HEADER, edited.count ? strings_sample(&edited, NAMED_HEADERS) : NULL,
        newcomer ? text_format("was edited, and now includes %s", newcomer) : "was edited", 0, 0};
}
