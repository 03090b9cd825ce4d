/* The function or loop that blame finds in the longest file, no longer inlined or unrolled. */
#include "advise/advice.h"
#include "base/path.h"
#include "base/quantity.h"
#include "experiment/profile.h"

#include <string.h>

enum { LINES_OF_A_HEADING = 4, SMALLER_UNROLL = 4 };

static const double worthwhile_share = 0.25, of_the_build = 0.3;

/* A function in a header must stay inline for the linker. */
static struct source_edit without_inlining(const struct culprit *function)
{
    struct strings lines = overlay_read_lines(function->file);
    const char *kept = text_ends(function->file, ".cu") ? "__noinline__" : "inline __noinline__";
    for (int pass = 0; pass < 2; pass++)
        for (int line = function->line;
             line > 0 && line > function->line - LINES_OF_A_HEADING && (size_t)line <= lines.count;
             line--) {
            const char *text = lines.items[line - 1];
            if (line < function->line && strpbrk(text, ";}"))
                break;
            if (text_contains(text, pass ? "__device__" : "__forceinline__"))
                return (struct source_edit){
                    function->file, line, 1,
                    pass ? text_replace(text, "__device__", "__device__ __noinline__")
                         : text_replace(text, "__forceinline__", kept)};
        }
    return (struct source_edit){0};
}

static struct source_edit with_less_unrolling(const struct culprit *loop, int times)
{
    struct strings lines = overlay_read_lines(loop->file);
    const char *old = (size_t)loop->line <= lines.count
                          ? lines.items[(loop->pragma_line ? loop->pragma_line : loop->line) - 1]
                          : "";
    const char *start = old + strspn(old, " \t");
    if (!loop->pragma_line && !text_starts(start, "for") && !text_starts(start, "while"))
        return (struct source_edit){0};
    return (struct source_edit){loop->file, loop->pragma_line ? loop->pragma_line : loop->line,
                                loop->pragma_line != 0,
                                text_format("%.*s#pragma unroll %d%s", (int)(start - old), old,
                                            times, text_ends(old, "\r\n") ? "\r\n" : "\n")};
}

static void add_edit(struct advisor *advisor, struct advice advice, size_t unit,
                     struct source_edit edit, double share)
{
    if (!edit.path || share < worthwhile_share)
        return;
    struct schedule after = schedule_copy(advisor->schedule);
    schedule_shorten_code_making(&after, unit, share);
    advice.group = OTHER_CODE;
    advice.phases = ON_CICC | ON_PTXAS | ON_FATBINARY;
    advice.needs_proof = true;
    *LIST_ADD(&advice.edits) = edit;
    advice_add_probe(&advice, advisor, unit, (struct variant){.edits = advice.edits});
    const char *text = edit.text + strspn(edit.text, " \t");
    advice.make = advice.cmake =
        text_format("%s %s:%d: %.*s", edit.count ? "write at" : "add before", path_shown(edit.path),
                    edit.line, (int)strcspn(text, "\r\n"), text);
    advice_add(advisor, advice, &after);
}

static const char *describe_copies(const struct advisor *advisor, size_t unit,
                                   const struct culprit *culprit, double all)
{
    return text_format("its %lld copies are %s of the PTX of %s", (long long)culprit->copies,
                       quantity_percent((double)culprit->instructions / all),
                       measurement_name(schedule_unit(advisor->schedule, unit)));
}

static void advise_on_function(struct advisor *advisor, size_t unit, const struct blame *blame)
{
    const struct culprit *function = blame->functions.items;
    double all = (double)blame->instructions;
    struct advice advice = {
        .id = "noinline",
        .title = text_format("do not inline %s, at %s:%d", function->name,
                             path_shown(function->file), function->line),
        .evidence = describe_copies(advisor, unit, function, all),
        .price = "a call in place of each copy; time the kernels with 'nvcc-trace time'"};
    add_edit(advisor, advice, unit, without_inlining(function), (double)function->repeated / all);
}

static void advise_on_loop(struct advisor *advisor, size_t unit, const struct blame *blame)
{
    const struct culprit *function = blame->functions.items, *loop = blame->loops.items;
    double all = (double)blame->instructions;
    int times = loop->copies > (int64_t)2 * SMALLER_UNROLL ? SMALLER_UNROLL : 1;
    struct advice advice = {
        .id = "unroll",
        .stands_alone = blame->functions.count && !function->is_tiny &&
                        function->repeated >= loop->repeated / 2,
        .title = text_format("unroll the loop at %s:%d less", path_shown(loop->file), loop->line),
        .evidence = describe_copies(advisor, unit, loop, all),
        .price = "an array that the loop indexes may move to local memory; time the kernels with "
                 "'nvcc-trace time'"};
    add_edit(advisor, advice, unit, with_less_unrolling(loop, times),
             (double)loop->instructions / all * (1 - times / (double)loop->copies));
}

void advise_on_inlining(struct advisor *advisor, double budget_s, progress_function *progress)
{
    size_t unit = schedule_longest_unit(advisor->schedule);
    struct replay replay;
    if (!advisor->schedule->compiles.count || !advice_is_nvcc(advisor, unit))
        return;
    const struct measurement *compile = schedule_unit(advisor->schedule, unit);
    double code_s = schedule_code_making(advisor->schedule, unit).wall_s;
    if (code_s < of_the_build * advisor->now.wall_s || compile->usage.wall_s > budget_s ||
        replay_prepare(&replay, compile, &advisor->consent))
        return;
    progress("Compiling %s with line information", measurement_name(compile));
    struct blame blame = profile_take(&replay, false, NULL).blame;
    if (blame.functions.count && !blame.functions.items->is_tiny)
        advise_on_function(advisor, unit, &blame);
    if (blame.loops.count)
        advise_on_loop(advisor, unit, &blame);
}
