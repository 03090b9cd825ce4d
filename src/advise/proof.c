#include "advise/proof.h"

#include "advise/readers.h"
#include "advise/samples.h"
#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "cuda/toolkit.h"
#include "experiment/links.h"
#include "experiment/meaning.h"
#include "model/places.h"

#include <math.h>

enum { MOST_ROUNDS = 6 };

/* What one compile makes. */
struct program {
    const struct attempt *assembly, *object; /* NULL until they are planned */
    struct meaning meaning;
    struct program_parts device;
    uint64_t digest;
    bool has_object, has_unread_code;
};

/* A piece on its way to being proven. Its meaning comes first, which is quicker to compile. */
struct claim {
    struct piece piece;
    enum { CLAIM_NEW, CLAIM_MEANS_THE_SAME, CLAIM_PROVEN, CLAIM_GIVEN_UP } state;
    struct program *after;
    bool was_mended, is_identical;
};

struct claims {
    LIST_OF(struct claim);
};

struct proof {
    struct bench *bench;
    struct advice *advice;
    struct claims claims;
    struct program *before;    /* for each compile */
    struct rollup *objections; /* by reason, with a count of files */
    size_t gone;               /* unused parts of the device code */
};

static const struct measurement *unit_of(const struct proof *proof, size_t unit)
{
    return schedule_unit(proof->bench->advisor->schedule, unit);
}

static size_t last_of(const struct piece *piece)
{
    return piece->units.items[piece->units.count - 1];
}

static bool read_assembly(void *context, const struct attempt *attempt)
{
    struct bytes text = file_map(attempt->output);
    ((struct program *)context)->meaning = meaning_read(text);
    file_unmap(text);
    return false;
}

static void read_object_at(struct program *program, const char *path)
{
    program->digest = sameness_digest(path);
    program->has_unread_code = !sameness_read_device_code(path, &program->device);
    program->has_object = true;
}

static bool read_object(void *context, const struct attempt *attempt)
{
    read_object_at(context, attempt->output);
    return true;
}

static struct change as_assembly(const struct measurement *unit, struct change change)
{
    const struct settings *settings = unit->settings;
    const char *flags = "-O0 -w -S -g0 -fno-lto";
    if (measurement_is_nvcc(unit)) {
        bool can_skip =
            settings->effective.relocatable <= 0 &&
            toolkit_compare_versions(text_or(settings->toolkit_version, "0"), "12.9") >= 0;
        flags = can_skip ? "-O0 -w -Xcompiler=-S,-fno-lto -fdevice-syntax-only"
                         : "-O0 -w -Xcompiler=-S,-fno-lto";
        change.removed = strings_split("-O -g", " ");
    }
    change.added = strings_split(flags, " ");
    return change;
}

/* An assembly needs the front ends alone, and no optimiser. */
static double assembly_s(const struct advisor *advisor, const struct piece *piece)
{
    return fmin(advice_piece_s(advisor, piece, ON_PREPROCESS) +
                    3 * advice_piece_s(advisor, piece, ON_CUDAFE) +
                    advice_piece_s(advisor, piece, ON_HOST_CODE) / 2,
                advice_piece_s(advisor, piece, ON_ALL));
}

static void add_load(struct load *load, const struct advisor *advisor, const struct piece *piece)
{
    load_add(load, advice_piece_s(advisor, piece, ON_ALL) - piece->aim_s);
    load->all_s += 2 * assembly_s(advisor, piece) - piece->aim_s;
}

struct load proof_load(const struct advisor *advisor, const struct advice *advice)
{
    struct load load = {0};
    FOR_EACH (piece, &advice->pieces)
        add_load(&load, advisor, piece);
    return load;
}

static void plan(struct proof *proof, const struct piece *piece, struct change change,
                 struct program *into, bool is_assembly)
{
    const struct advisor *advisor = proof->bench->advisor;
    struct bench_compile compile = {.unit = last_of(piece),
                                    .change = change,
                                    .seconds = advice_piece_s(advisor, piece, ON_ALL),
                                    .read = read_object,
                                    .context = into};
    compile.purpose = text_format(
        "%s, %s %s", advice_kinds[proof->advice->kind].id, is_assembly ? "host code" : "object",
        into == &proof->before[compile.unit] ? "as it is" : "with the change");
    if (is_assembly) {
        compile.change = as_assembly(unit_of(proof, compile.unit), change);
        compile.seconds = assembly_s(advisor, piece);
        compile.read = read_assembly;
    }
    *(is_assembly ? &into->assembly : &into->object) = bench_plan(proof->bench, compile);
}

/* The build's own object serves, as long as neither it nor its sources have changed since. */
static bool is_on_disk(const struct measurement *unit)
{
    struct header_list headers = details_headers(unit);
    FOR_EACH (header, &headers)
        if (header->digest && file_hash(header->path) != header->digest)
            return false;
    return headers.count && unit->settings->kind == KIND_COMPILE && unit->output_digest &&
           object_read(unit->output).digest == unit->output_digest &&
           file_hash(unit->source) == unit->source_digest;
}

static void plan_claim(struct proof *proof, struct claim *claim)
{
    bool is_new = claim->state == CLAIM_NEW;
    FOR_EACH (unit, &claim->piece.units) {
        struct program *before = &proof->before[*unit];
        struct piece alone = {.units = {unit, 1, 0}};
        if (!is_new && !before->has_object && is_on_disk(unit_of(proof, *unit)))
            read_object_at(before, unit_of(proof, *unit)->output);
        if (is_new ? !before->assembly : !before->has_object && !before->object)
            plan(proof, &alone, (struct change){0}, before, is_new);
    }
    claim->after = is_new ? ARENA_NEW(struct program) : claim->after;
    plan(proof, &claim->piece, proof->advice->change, claim->after, is_new);
}

static void object_to(struct proof *proof, size_t unit, const char *reason)
{
    proof->bench->progress("%s fails for %s: %s", advice_kinds[proof->advice->kind].id,
                           measurement_name(unit_of(proof, unit)), reason);
    rollup_add_to(proof->objections, reason, (struct sums){.seconds = 1, .count = 1});
}

static void add_batch(struct proof *proof, struct claims *next, struct indexes units)
{
    if (units.count > 1)
        LIST_ADD(next)->piece =
            (struct piece){.units = units, .aim_s = unity_aim_s(proof->bench->advisor, &units)};
}

/* A source gets its include back. A batch goes on without the files to blame, or in two halves if
 * none is known. */
static void mend(struct proof *proof, struct claim *claim, const struct indexes *innocent,
                 struct claims *next)
{
    struct advice *advice = proof->advice;
    const struct indexes *units = &claim->piece.units;
    claim->state = CLAIM_GIVEN_UP;
    if (units->count == 1 && advice->lost_include && !claim->was_mended) {
        *LIST_ADD(&advice->change.edits) =
            includes_restoring(advice, unit_of(proof, units->items[0]));
        *LIST_ADD(next) = (struct claim){.piece.units = *units, .was_mended = true};
    } else if (units->count == 1) {
        advice->why_dropped = "";
    } else if (innocent->count < units->count) {
        add_batch(proof, next, *innocent);
    } else {
        size_t half = units->count / 2;
        add_batch(proof, next, (struct indexes){units->items, half, half});
        add_batch(proof, next,
                  (struct indexes){units->items + half, units->count - half, units->count - half});
    }
}

static const char *describe_sharing(const struct measurement *unit, const char *name)
{
    struct own_files files = places_files(unit, false);
    const char *place =
        places_shown(places_of_origin(&files, (struct origin){name, ORIGIN_FUNCTION}));
    return text_format("each has its own %s, which a batch would share. If one can serve all, "
                       "declare it inline in place of static, and ask again",
                       place ? text_format("copy of the variables in %s, at %s", name, place)
                             : name);
}

/* Why a batch cannot hold this file beside those before it, whose variables are in `statics`. */
static const char *batch_objection(const struct measurement *unit, const struct meaning *meaning,
                                   struct hash_map *statics)
{
    if (meaning->initialiser)
        return "variables are set up before main, in an order that would change";
    FOR_EACH (variable, &meaning->statics)
        if (hash_map_get(statics, variable->key))
            return describe_sharing(unit, variable->name);
    FOR_EACH (variable, &meaning->statics)
        *hash_map_at(statics, variable->key) = 1;
    return NULL;
}

static const struct program_parts *parts_of(const struct program *program,
                                            const struct claim *claim)
{
    return claim->state == CLAIM_NEW ? &program->meaning.used : &program->device;
}

static const char *objection_to(struct proof *proof, const struct claim *claim, size_t unit,
                                struct hash_map *statics)
{
    const struct program *before = &proof->before[unit], *after = claim->after;
    const struct attempt *attempt = claim->state == CLAIM_NEW ? after->assembly : after->object;
    bool is_batch = claim->piece.units.count > 1;
    const char *objection =
        is_batch ? batch_objection(unit_of(proof, unit), &before->meaning, statics) : NULL;
    const char *complaint =
        attempt->result.status ? scratch_build_complaint(&attempt->result) : NULL;
    if (objection)
        return objection;
    if (complaint)
        return !is_batch || text_contains(complaint, unit_of(proof, unit)->source)
                   ? text_format("it does not compile: %s",
                                 replay_shown(unit_of(proof, unit), complaint))
                   : NULL;
    if (before->has_unread_code || after->has_unread_code)
        return "its device code cannot be compared";
    const struct program_part *part = sameness_first_missing(
        parts_of(before, claim), parts_of(after, claim), is_batch ? NULL : &proof->gone);
    return part ? text_format("%s would be lost or would change", part->name) : NULL;
}

static bool is_compiled(const struct proof *proof, const struct claim *claim)
{
    bool is_new = claim->state == CLAIM_NEW;
    FOR_EACH (unit, &claim->piece.units)
        if (is_new ? proof->before[*unit].assembly->result.status
                   : !proof->before[*unit].has_object)
            return false;
    return (is_new ? claim->after->assembly : claim->after->object)->result.status !=
           JOB_OUT_OF_TIME;
}

static void judge(struct proof *proof, struct claim *claim, struct claims *next)
{
    struct indexes innocent = {0};
    struct program_parts all = {0};
    struct hash_map statics = {0};
    FOR_EACH (unit, &claim->piece.units) {
        const char *objection = objection_to(proof, claim, *unit, &statics);
        if (objection)
            object_to(proof, *unit, objection);
        else
            *LIST_ADD(&innocent) = *unit;
        FOR_EACH (part, parts_of(&proof->before[*unit], claim))
            *LIST_ADD(&all) = *part;
    }
    const struct attempt *attempt =
        claim->state == CLAIM_NEW ? claim->after->assembly : claim->after->object;
    const struct program_part *gained =
        sameness_first_missing(parts_of(claim->after, claim), &all, NULL);
    bool is_blameless = innocent.count == claim->piece.units.count;
    if (is_blameless && gained)
        object_to(proof, last_of(&claim->piece), text_format("%s would be new", gained->name));
    else if (is_blameless && attempt->result.status)
        object_to(proof, last_of(&claim->piece),
                  text_format("the files do not compile as one: %s",
                              replay_shown(unit_of(proof, last_of(&claim->piece)),
                                           scratch_build_complaint(&attempt->result))));
    if (!is_blameless || gained || attempt->result.status) {
        mend(proof, claim, &innocent, next);
        return;
    }
    claim->state++;
    claim->is_identical = innocent.count == 1 && claim->after->digest &&
                          claim->after->digest == proof->before[innocent.items[0]].digest;
}

/* The advice is then made of the claims that have come at least as far as `state`. */
static void keep_claims(struct proof *proof, unsigned state)
{
    struct claims kept = {0};
    proof->advice->pieces = (struct pieces){0};
    FOR_EACH (claim, &proof->claims)
        if (claim->state >= state && claim->state != CLAIM_GIVEN_UP) {
            *LIST_ADD(&kept) = *claim;
            *LIST_ADD(&proof->advice->pieces) = claim->piece;
        }
    proof->claims = kept;
    advice_settle(proof->bench->advisor, proof->advice);
}

/* One source may be compiled twice, and what was shown of it no longer holds once it is edited. */
static void reopen_claims(struct proof *proof, const struct claim *mended)
{
    const char *source = unit_of(proof, last_of(&mended->piece))->source;
    FOR_EACH (claim, &proof->claims)
        if (claim->state != CLAIM_GIVEN_UP &&
            readers_may_read(unit_of(proof, last_of(&claim->piece)), source))
            claim->state = CLAIM_NEW;
}

/* False if nothing is left to do, or nothing can be done. */
static bool run_round(struct proof *proof)
{
    struct claims next = {0};
    bool has_gone_on = false;
    keep_claims(proof, CLAIM_NEW);
    if (!advice_is_worthwhile(proof->bench->advisor, proof->advice))
        return false;
    FOR_EACH (claim, &proof->claims)
        if (claim->state != CLAIM_PROVEN)
            plan_claim(proof, claim);
    bench_run(proof->bench);
    FOR_EACH (claim, &proof->claims)
        if (claim->state != CLAIM_PROVEN && is_compiled(proof, claim)) {
            judge(proof, claim, &next);
            has_gone_on = true;
        }
    FOR_EACH (claim, &next) {
        if (claim->was_mended)
            reopen_claims(proof, claim);
        *LIST_ADD(&proof->claims) = *claim;
    }
    return has_gone_on && !proof->advice->why_dropped;
}

/* By what they save for their time, the best first. */
static struct pieces in_order_of_promise(const struct advisor *advisor, const struct pieces *pieces)
{
    struct pieces sorted = {0};
    FOR_EACH (piece, pieces) {
        struct piece *at = LIST_ADD(&sorted);
        double seconds = advice_piece_s(advisor, piece, ON_ALL);
        for (; at > sorted.items &&
               at[-1].aim_s * seconds < piece->aim_s * advice_piece_s(advisor, &at[-1], ON_ALL);
             at--)
            *at = at[-1];
        *at = *piece;
    }
    return sorted;
}

/* Batches stand each by itself, so those that fit the time are taken. An edit needs all its files.
 */
static bool choose_claims(struct proof *proof)
{
    const struct advisor *advisor = proof->bench->advisor;
    struct advice *advice = proof->advice;
    struct load load = advice->is_measured ? (struct load){0} : samples_least_load(advisor, advice);
    struct pieces pieces = in_order_of_promise(advisor, &advice->pieces);
    FOR_EACH (piece, &pieces) {
        struct load with = load;
        add_load(&with, advisor, piece);
        if (bench_has_room(proof->bench, with, 1)) {
            load = with;
            LIST_ADD(&proof->claims)->piece = *piece;
        } else {
            advice->lacks_time = true;
        }
    }
    return proof->claims.count && (!advice->lacks_time || advice->change.batches.count);
}

static const char *main_objection(const struct proof *proof)
{
    struct largest_rows rows = rollup_largest(proof->objections, MEASURE_SECONDS, 1);
    if (!rows.count)
        return NULL;
    return text_format("for %s, %s%s", quantity_of(rows.items[0]->sums.count, "file"),
                       rows.items[0]->label.name,
                       proof->objections->count > 1 ? "; others for other reasons" : "");
}

static struct link_result link_again(const struct proof *proof)
{
    const struct advisor *advisor = proof->bench->advisor;
    struct new_objects objects = {0};
    FOR_EACH (claim, &proof->claims)
        FOR_EACH (unit, &claim->piece.units)
            *LIST_ADD(&objects) = (struct new_object){
                unit_of(proof, *unit),
                *unit == last_of(&claim->piece) ? claim->after->object->output : NULL};
    proof->bench->progress("%s: linking", advice_kinds[proof->advice->kind].id);
    return links_repeat(&advisor->schedule->units, &objects, &proof->advice->change.edits,
                        &advisor->consent);
}

static void make_claim(const struct proof *proof, size_t links)
{
    struct advice *advice = proof->advice;
    bool moves_lines = overlay_moves_lines(&advice->change.edits), is_identical = !moves_lines;
    long long files = 0;
    FOR_EACH (claim, &proof->claims) {
        is_identical &= claim->is_identical;
        files += (long long)claim->piece.units.count;
    }
    struct strings differences = {0};
    strings_add(&differences, "what the host compiler inlines and how it lays code out");
    if (moves_lines)
        strings_add(&differences, "line numbers in messages");
    if (proof->gone)
        strings_add(&differences,
                    "unused device code and the libraries' own initialisers, which go");
    advice->group = is_identical ? GROUP_SAME_BINARY : GROUP_SAME_BEHAVIOUR;
    advice->proof = text_format(
        "in all %s, %s; %s%s%s", quantity_of(files, "file"),
        is_identical
            ? "the objects hold the same bytes"
            : "the kernels, device data, host functions and initialisers in use are the same",
        links ? text_format("%s worked", quantity_of((long long)links, "link"))
              : "no link of them is on record",
        is_identical ? "" : text_format(". What differs: %s", strings_join(&differences, "; ")),
        proof->objections->count ? text_format(". Left out: %s", main_objection(proof)) : "");
}

/* Whatever chose the edits, a claim holds only if each compile that reads one was tried. */
static const char *untried_reader(const struct proof *proof)
{
    struct strings paths = {0};
    FOR_EACH (edit, &proof->advice->change.edits)
        strings_add_once(&paths, edit->path);
    FOR_EACH (path, &paths) {
        const struct measurement *other =
            readers_beside_advice(proof->bench->advisor, proof->advice, *path);
        if (other)
            return text_format("it edits %s, which %s may read too", path_shown(*path),
                               measurement_name(other));
    }
    return NULL;
}

static void conclude(struct proof *proof, const struct advice *untried)
{
    struct advice *advice = proof->advice;
    keep_claims(proof, CLAIM_NEW);
    size_t open = proof->claims.count;
    bool is_lost = advice->why_dropped ||
                   (!advice->lacks_time && !advice_is_worthwhile(proof->bench->advisor, advice));
    keep_claims(proof, CLAIM_PROVEN);
    const char *uncovered = untried_reader(proof);
    if (is_lost && proof->objections->count) {
        advice->why_dropped = main_objection(proof);
    } else if (!advice_is_worthwhile(proof->bench->advisor, advice) ||
               (open > proof->claims.count && !untried->change.batches.count)) {
        *advice = *untried;
        advice->lacks_time = true;
        /* More time would not mend that, so the user should know it before spending any. */
        if (proof->objections->count)
            advice->proof = text_format("not finished. So far it fails %s", main_objection(proof));
        advice_settle(proof->bench->advisor, advice);
    } else if (uncovered) {
        advice->why_dropped = uncovered;
    } else {
        struct link_result linked = link_again(proof);
        advice->why_dropped = linked.failure;
        advice->proof = linked.why_unsure;
        if (!linked.why_unsure)
            make_claim(proof, linked.links);
        /* What was measured may be a batch that is now left out, so it is measured anew. */
        if (proof->objections->count && untried->change.batches.count) {
            advice->measurement = NULL;
            advice->is_measured = false;
            advice_settle(proof->bench->advisor, advice);
        }
    }
}

void proof_attempt(struct bench *bench, struct advice *advice)
{
    struct proof proof = {.bench = bench,
                          .advice = advice,
                          .before = arena_alloc((bench->advisor->schedule->compiles.count + 1) *
                                                sizeof(struct program)),
                          .objections = rollup_new(GROUPED(BY_KIND))};
    if (!choose_claims(&proof))
        return;
    struct advice untried = *advice;
    for (int round = 0; round < MOST_ROUNDS && run_round(&proof); round++)
        continue;
    conclude(&proof, &untried);
}
