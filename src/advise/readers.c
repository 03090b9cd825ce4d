#include "advise/readers.h"

#include "base/arena.h"
#include "base/path.h"

/* A header may be reached through a link. */
static uint64_t real_file(const char *path)
{
    static struct hash_map known;
    uint64_t key = hash_text(0, path), real = hash_map_get(&known, key);
    real = real ? real : hash_text(0, text_or(path_real(path), path));
    ARENA_LASTING;
    return *hash_map_at(&known, key) = real;
}

/* A list from -MMD leaves out the folders that -isystem names. */
static bool has_whole_list(const struct measurement *unit)
{
    const struct recorded_flags *flags = details_flags(unit);
    FOR_EACH (flag, flags)
        if (unit->headers_are_partial && text_among(flag->spelling, "-isystem* -idirafter*"))
            return false;
    return unit->header_set;
}

bool readers_may_read(const struct measurement *unit, const char *path)
{
    if (!has_whole_list(unit))
        return true;
    bool is_read = false;
    uint64_t file = real_file(path);
    struct arena_mark mark = arena_mark();
    struct header_list headers = details_headers(unit);
    FOR_EACH (header, &headers)
        is_read |= real_file(header->path) == file;
    arena_release(mark);
    return is_read;
}

/* What the project has on record and this build did not compile: cache hits, files that were up to
 * date, and other targets or configurations, whose macros may make them need more. */
static const struct measurement_list *uncompiled(const struct schedule *schedule)
{
    static struct measurement_list units;
    static const struct schedule *known_for;
    if (known_for == schedule)
        return &units;
    ARENA_LASTING;
    struct strings folders = {0};
    strings_add(&folders, schedule->build->root);
    strings_add_once(&folders, path_cwd());
    struct hash_map compiled = {0};
    known_for = schedule;
    units.count = 0;
    FOR_EACH (compile, &schedule->compiles)
        *hash_map_at(&compiled, hash_text(0, compile->unit->output)) =
            compile->unit->header_set != 0;
    FOR_EACH (folder, &folders) {
        const struct scope *scope = scope_under(schedule->build->history, *folder);
        FOR_EACH (target, &scope->targets) {
            const struct measurement *unit = target->measured ? target->measured : target->latest;
            if (unit->source && !measurement_is_jit(unit) &&
                !hash_map_get(&compiled, hash_text(0, target->latest->output)))
                *LIST_ADD(&units) = unit;
        }
    }
    return &units;
}

static const struct measurement *first_reader(const struct measurement_list *units,
                                              const char *path)
{
    FOR_EACH (unit, units)
        if (readers_may_read(*unit, path))
            return *unit;
    return NULL;
}

const struct measurement *readers_outside_build(const struct schedule *schedule, const char *path)
{
    return first_reader(uncompiled(schedule), path);
}

const struct measurement *readers_beside_advice(const struct advisor *advisor,
                                                const struct advice *advice, const char *path)
{
    const struct schedule *schedule = advisor->schedule;
    struct measurement_list others = {0};
    bool *is_own = arena_alloc(schedule->compiles.count + 1);
    FOR_EACH (piece, &advice->pieces)
        FOR_EACH (unit, &piece->units)
            is_own[*unit] = true;
    for (size_t unit = 0; unit < schedule->compiles.count; unit++)
        if (!is_own[unit])
            *LIST_ADD(&others) = schedule_unit(schedule, unit);
    const struct measurement *reader = first_reader(&others, path);
    return reader ? reader : readers_outside_build(schedule, path);
}
