/* Builds that succeed, and whose result is wrong or whose work was wasted. */
#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "cuda/demangle.h"
#include "findings/finding.h"
#include "model/edits.h"
#include "model/members.h"
#include "record/machine.h"

#include <string.h>

enum { NAMED_FILES = 3 };

static void find_driver_compiles(struct inquiry *inquiry, struct subject subject,
                                 const struct measurement *unit)
{
    const struct clue *owner = clue_find(&unit->settings->clues, CLUE_PTX_FROM);
    if (!owner)
        return;
    const char *arch = text_format("sm_%lld", (long long)owner->bytes);
    /* The same PTX, compiled ahead of time, cannot take other branches of the source. */
    const char *ptx =
        text_copy_n(text_or(owner->detail, ""), strcspn(text_or(owner->detail, ""), ","));
    finding_add(
        inquiry,
        (struct finding){
            .id = FINDING_JIT_ONLY,
            .cause = owner->subject,
            .severity = SEVERITY_NOTE,
            .message = text_format("%s has no machine code for %s, so the driver compiled " FILES,
                                   path_shown(owner->subject), arch),
            .cost = "it does so at the first launch, and again whenever its cache is lost",
            .fix = text_format(
                "add -gencode arch=%s,code=%s%s to its build, or install a release of it "
                "that is made for this GPU",
                ptx, arch, text_ends(ptx, "a") ? "a" : "")},
        subject, text_format("it has code for %s", owner->detail));
}

static void find_wrong_code(struct inquiry *inquiry, struct subject subject,
                            const struct measurement *unit)
{
    const struct clue *trap = clue_find(&unit->settings->clues, CLUE_TRAPS);
    const char *archs = strings_join(&unit->settings->effective.archs, ", ");
    if (unit->source && clue_find(&unit->settings->clues, CLUE_NO_GPU))
        finding_add(inquiry,
                    (struct finding){.id = FINDING_ARCH_FALLBACK,
                                     .severity = SEVERITY_WARNING,
                                     .message = "-arch=native found no GPU for " FILES,
                                     .cost = "any other GPU runs that code only through the "
                                             "driver's JIT, and without its own instructions",
                                     .fix = "name the GPU that it is to run on, as with "
                                            "-arch=sm_90 or CMAKE_CUDA_ARCHITECTURES=90"},
                    subject, text_format("nvcc took its default, and built for %s", archs));
    if (unit->source && trap)
        finding_add(
            inquiry,
            (struct finding){
                .id = FINDING_KERNEL_TRAP,
                .cause = trap->detail,
                .severity = SEVERITY_WARNING,
                .message = text_format(
                    "a kernel only traps in " FILES ", whose source has code for %s", trap->detail),
                .cost = "launching it ends the program's use of the GPU",
                .fix = text_format(
                    "build for %s: -gencode arch=%s,code=%s, or CMAKE_CUDA_ARCHITECTURES=%s",
                    trap->detail, text_replace(trap->detail, "sm_", "compute_"), trap->detail,
                    trap->detail + strlen("sm_"))},
            subject,
            text_format("%s, built for %s",
                        demangle_brief(demangle_family(demangle_short(trap->subject))), archs));
}

/* What a header held at a moment of a build: what a compile of that build read, or else what it
 * holds now, if it has not changed since. 0 if that is not known. */
static uint64_t digest_at(struct hash_map *known, const struct recorded_build *build, double moment,
                          const char *path)
{
    size_t *digest = hash_map_at(known, hash_text(0, path));
    if (!*digest)
        *digest = file_exists(path) && file_changed_at(path) < moment &&
                          text_equal(build->host, machine_name())
                      ? file_hash(path)
                      : 1;
    return *digest == 1 ? 0 : *digest;
}

/* make does not rebuild for a new flag. The link shows one that the objects have missed, where it
 * names other architectures than it last did. */
static void find_old_architectures(struct inquiry *inquiry, const struct binary *binary,
                                   const struct measurement *made)
{
    const struct measurement *link = binary->link,
                             *before = details_flag_for(link, "archs") && made->settings->archs
                                           ? measurement_last_success(link)
                                           : NULL;
    if (!before || !text_differs(link->settings->archs, before->settings->archs) ||
        !details_flag_for(made, "archs") ||
        !details_flag_named(before, details_flag_for(made, "archs")->spelling) ||
        details_flag_named(made, details_flag_for(link, "archs")->spelling))
        return;
    finding_add(
        inquiry,
        (struct finding){.id = FINDING_STALE_OBJECT,
                         .cause = "archs",
                         .severity = SEVERITY_ERROR,
                         .message = "a link for new architectures took the old objects of " FILES,
                         .cost = "their kernels have no code for the GPU that was meant",
                         .fix = "delete those objects; make does not see a change of flags, unless "
                                "the objects depend on a file that holds them"},
        finding_subject(made),
        text_format("an earlier build made it with %s, and %s was linked with %s",
                    details_flag_for(made, "archs")->spelling, binary->place,
                    details_flag_for(link, "archs")->spelling));
}

static void add_stale(struct inquiry *inquiry, const struct measurement *made, const char *evidence)
{
    finding_add(
        inquiry,
        (struct finding){
            .id = FINDING_STALE_OBJECT,
            .severity = SEVERITY_ERROR,
            .message =
                "a build kept objects that are older than a header that they read, from " FILES,
            .cost = "the program mixes old and new constants and layouts, and no compiler or "
                    "linker says so",
            .fix = "delete those objects, have the compiler write a dependency file (-MMD -MP -MF "
                   "FILE), and have their rule read it: '-include FILE' in make, 'depfile = FILE' "
                   "in ninja; in CMake, enable_language(CUDA) in place of FindCUDA does both"},
        finding_subject(made), evidence);
}

/* The first of a compile's headers that held something else when `later` started, or NULL. */
static const char *changed_header(struct hash_map *known, const struct measurement *made,
                                  const struct recorded_build *later, double at)
{
    FOR_EACH (header, edits_own_digests(made)) {
        uint64_t now = digest_at(known, later, at, header->path);
        bool was_made_since = file_exists(header->path) &&
                              file_modified_at(made->output) > file_changed_at(header->path);
        if (now && now != header->digest && !was_made_since)
            return header->path;
    }
    return NULL;
}

/* Where no rule knows of the header, the same command runs again and does nothing at all. */
static void find_ignored_edits(struct inquiry *inquiry)
{
    const struct recorded_build *last = inquiry->scope->build
                                            ? NULL
                                            : build_last_here(inquiry->scope->history),
                                *idle = last ? build_idle_run_since(inquiry->scope->history, last)
                                             : NULL;
    struct hash_map known = {0};
    if (!idle || idle->outcome != BUILD_SUCCEEDED)
        return;
    FOR_EACH (target, &inquiry->scope->targets) {
        const struct measurement *made = target->made;
        const char *header = made && made->outcome == UNIT_MEASURED && made->format > 1 &&
                                     file_exists(made->output) &&
                                     build_same_command(made->build, idle)
                                 ? changed_header(&known, made, idle, idle->started_at)
                                 : NULL;
        if (header)
            add_stale(inquiry, made,
                      text_format("%s changed, and the same command then compiled nothing",
                                  path_shown(header)));
    }
}

/* A header that the link's own build writes anew between two compiles is meant to differ. */
static void find_stale_objects(struct inquiry *inquiry, const struct binary *binary)
{
    const struct measurement *link = binary->link;
    struct hash_map known = {0};
    bool has_older = false;
    FOR_EACH (member, &binary->members)
        has_older |= (*member)->build != link->build;
    FOR_EACH (member, &binary->members)
        if (has_older && (*member)->build == link->build)
            FOR_EACH (header, edits_own_digests(*member))
                *hash_map_at(&known, hash_text(0, header->path)) = header->digest;
    FOR_EACH (member, &binary->members) {
        const struct target *target = members_target_at(inquiry->scope, (*member)->output);
        /* A cache's hit has the headers of the compile that it repeats, and not those of its day.
         */
        const struct measurement *made = target && target->made ? target->made : *member;
        if (made->build == link->build || made->outcome != UNIT_MEASURED || made->format == 1 ||
            made->started_at > link->started_at)
            continue;
        find_old_architectures(inquiry, binary, made);
        const char *header = changed_header(&known, made, link->build, link->started_at);
        if (header)
            add_stale(inquiry, made,
                      text_format("%s changed after it was compiled, and before %s was linked",
                                  path_shown(header), binary->place));
    }
}

/* The macros whose values alone differ between two compiles of a target; NULL if anything else
 * does. */
static const char *macros_with_new_values(const struct measurement *before,
                                          const struct measurement *unit)
{
    const struct recorded_flags *old = details_flags(before), *now = details_flags(unit);
    struct strings names = {0};
    for (size_t i = 0; old->count == now->count && i < now->count; i++) {
        const char *flag = now->items[i].unmasked;
        size_t length = strcspn(flag, "=");
        if (text_equal(flag, old->items[i].unmasked))
            continue;
        if (!text_starts(flag, "-D") || !flag[length] ||
            strncmp(flag, old->items[i].unmasked, length + 1) != 0)
            return NULL;
        strings_add(&names, text_copy_n(flag, length));
    }
    return names.count ? strings_join(&names, " ") : NULL;
}

struct rebuild {
    const char *macros;
    struct measurement_list needless;
    struct strings users;
    double seconds;
};

static void add_rebuild(struct inquiry *inquiry, const struct rebuild *rebuild)
{
    const char *users = strings_sample(&rebuild->users, NAMED_FILES);
    FOR_EACH (unit, &rebuild->needless)
        finding_add(
            inquiry,
            (struct finding){
                .id = FINDING_NEEDLESS_REBUILD,
                .cause = rebuild->macros,
                .severity = SEVERITY_WARNING,
                .message = text_format("a new value of %s had " FILES
                                       " compiled again, to the same result",
                                       rebuild->macros),
                .cost = text_format("%s of compile time, whenever that value changes",
                                    quantity_seconds(rebuild->seconds)),
                .fix =
                    rebuild->users.count
                        ? text_format(
                              "give it only to %s; in CMake, with set_source_files_properties(... "
                              "PROPERTIES COMPILE_DEFINITIONS ...)",
                              users)
                        : "remove it, or give it only to the files that read it"},
            finding_subject(*unit),
            rebuild->users.count ? text_format("it makes a difference only to %s", users)
                                 : "it makes a difference to no file of this build");
}

static void find_needless_rebuilds(struct inquiry *inquiry)
{
    struct {
        LIST_OF(struct rebuild);
    } rebuilds = {0};
    struct hash_map places = {0};
    FOR_EACH (target, &inquiry->scope->targets) {
        const struct measurement *unit = target->latest;
        bool was_rebuilt = unit->source && unit->outcome == UNIT_MEASURED &&
                           clue_find(&unit->settings->clues, CLUE_HAD_OUTPUT);
        const struct measurement *before = was_rebuilt ? measurement_last_success(unit) : NULL;
        const char *macros = before && before->flag_set != unit->flag_set
                                 ? macros_with_new_values(before, unit)
                                 : NULL;
        if (!macros || !unit->text_digest || before->text_digest != unit->text_digest)
            continue;
        size_t *place = hash_map_at(&places, hash_text(0, macros));
        struct rebuild *rebuild = LIST_AT(&rebuilds, place);
        rebuild->macros = macros;
        if (!measurement_same_result(before, unit)) {
            strings_add(&rebuild->users, path_shown(unit->source));
            continue;
        }
        *LIST_ADD(&rebuild->needless) = unit;
        rebuild->seconds += unit->usage.wall_s;
    }
    /* A macro that most files use belongs on all of them. */
    FOR_EACH (rebuild, &rebuilds)
        if (rebuild->needless.count >= rebuild->users.count)
            add_rebuild(inquiry, rebuild);
}

/* A file that the build itself writes, and that git therefore does not hold. */
static bool is_generated(const struct measurement *unit, const char *path)
{
    const char *build = path_find_upward(path_folder(path), "CMakeCache.txt");
    return build ? !file_exists(path_join(build, "CMakeLists.txt"))
                 : text_equal(path, unit->source) &&
                       build_tracks(unit->build, unit->project_source) == 0;
}

static void find_rewritten_files(struct inquiry *inquiry, struct subject subject,
                                 const struct measurement *unit)
{
    FOR_EACH (clue, &unit->settings->clues) {
        const char *path = text_equal(clue->subject, "source") ? unit->source : clue->subject;
        if (!text_equal(clue->kind, CLUE_NEWER) || unit->outcome != UNIT_MEASURED ||
            !is_generated(unit, path))
            continue;
        const struct measurement *before = measurement_last_success(unit);
        if (before && measurement_same_inputs(before, unit))
            finding_add(
                inquiry,
                (struct finding){
                    .id = FINDING_NEEDLESS_REBUILD,
                    .severity = SEVERITY_NOTE,
                    .message =
                        "generated files were written anew with the same text, and had " FILES
                        " compiled again",
                    .cost = "those compiles are repeated whenever the generator runs",
                    .fix = "write such a file only if its text changes, as CMake's configure_file "
                           "and file(CONFIGURE) do"},
                subject,
                text_format("%s is newer than its object was; %s", path_shown(path),
                            quantity_seconds(unit->usage.wall_s)));
    }
}

static void find_phantoms(struct inquiry *inquiry, struct subject subject,
                          const struct measurement *unit)
{
    const struct clue *phantom = clue_find(&unit->settings->clues, CLUE_PHANTOM);
    if (phantom)
        finding_add(
            inquiry,
            (struct finding){
                .id = FINDING_NEEDLESS_REBUILD,
                .cause = CLUE_PHANTOM,
                .severity = SEVERITY_WARNING,
                .message = "the dependency file of " FILES " names a file that does not exist",
                .cost = "every build compiles them again, or make stops for want of a rule",
                .fix = text_contains(phantom->subject, "tmpxft_")
                           ? "have nvcc write that file, with -MD -MF; through -Xcompiler it names "
                             "nvcc's temporary files"
                           : "nvcc takes such a name from a #line directive; remove that, or have "
                             "it name a file that exists"},
            subject, text_format("%s names %s", phantom->detail, path_base(phantom->subject)));
}

static void find_unused_edits(struct inquiry *inquiry, struct subject subject,
                              const struct measurement *unit)
{
    const struct measurement *before =
        unit->outcome == UNIT_MEASURED && clue_find(&unit->settings->clues, CLUE_NEWER)
            ? measurement_last_success(unit)
            : NULL;
    if (!before || !measurement_same_result(before, unit) ||
        measurement_source_differs(before, unit))
        return;
    const struct strings *edited = edits_of_headers(before, unit);
    FOR_EACH (path, edited)
        if (is_generated(unit, *path))
            finding_add(
                inquiry,
                (struct finding){
                    .id = FINDING_NEEDLESS_REBUILD,
                    .cause = *path,
                    .severity = SEVERITY_NOTE,
                    .message = text_format("a change in the generated %s had " FILES
                                           " compiled again, to the same result",
                                           path_shown(*path)),
                    .cost = "those compiles are repeated whenever it changes",
                    .fix = "include it only where it is used; 'nvcc-trace explain' with its name "
                           "shows the includes that lead to it"},
                subject, quantity_seconds(unit->usage.wall_s));
}

void find_wrong_results(struct inquiry *inquiry)
{
    const struct binary_list *binaries = members_of_binaries(inquiry->scope, LOOSE_BY_BUILD);
    finding_judge_made(inquiry, find_wrong_code);
    finding_judge_made(inquiry, find_driver_compiles);
    FOR_EACH (binary, binaries)
        if (binary->link && !binary->link->exit_status)
            find_stale_objects(inquiry, binary);
    find_ignored_edits(inquiry);
    find_needless_rebuilds(inquiry);
    finding_judge_tried(inquiry, find_rewritten_files);
    finding_judge_tried(inquiry, find_phantoms);
    finding_judge_tried(inquiry, find_unused_edits);
}
