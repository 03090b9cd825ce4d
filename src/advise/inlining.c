/* The function that blame finds in the longest file, no longer inlined. */
#include "advise/advice.h"
#include "base/path.h"
#include "base/quantity.h"
#include "experiment/profile.h"

#include <string.h>

enum { LINES_OF_A_HEADING = 4 };

static const double worthwhile_share = 0.25, of_the_build = 0.3;

/* A function in a header must stay inline for the linker. The host compiler may read that header
 * too, and does not know __noinline__. */
static struct source_edit without_inlining(const struct culprit *function)
{
    struct strings lines = overlay_read_lines(function->file);
    bool is_header = !text_ends(function->file, ".cu");
    const char *mark = is_header ? "__attribute__((noinline))" : "__noinline__",
               *kept = is_header ? text_format("inline %s", mark) : mark;
    for (int pass = 0; pass < 2; pass++)
        for (int line = function->line;
             line > 0 && line > function->line - LINES_OF_A_HEADING && (size_t)line <= lines.count;
             line--) {
            const char *text = lines.items[line - 1];
            if (line < function->line && strpbrk(text, ";}"))
                break;
            if (text_contains(text, pass ? "__device__" : "__forceinline__"))
                return (struct source_edit){
                    .path = function->file,
                    .line = line,
                    .count = 1,
                    .text =
                        pass ? text_replace(text, "__device__", text_format("__device__ %s", mark))
                             : text_replace(text, "__forceinline__", kept)};
        }
    return (struct source_edit){0};
}

static void stop_inlining(struct advisor *advisor, size_t unit, const struct blame *blame,
                          double code_s)
{
    const struct culprit *function = blame->functions.items;
    struct source_edit edit = without_inlining(function);
    double all = (double)blame->instructions, share = (double)function->repeated / all;
    struct advice advice = {
        .kind = ADVICE_NOINLINE,
        .title = text_format("do not inline %s, at %s:%d", function->name,
                             path_shown(function->file), function->line),
        .evidence = text_format(
            "its %lld copies are %s of the PTX of %s; 'nvcc-trace time' shows what the calls cost",
            (long long)function->copies, quantity_percent((double)function->instructions / all),
            measurement_name(schedule_unit(advisor->schedule, unit))),
        .price = "kernels may run slower"};
    if (!edit.path || share < worthwhile_share)
        return;
    *LIST_ADD(&advice.change.edits) = edit;
    advice_aim_at(&advice, unit, share * code_s);
    advice_add(advisor, advice);
}

void advise_on_inlining(struct advisor *advisor, double budget_s, progress_function *progress)
{
    size_t unit = schedule_longest_unit(advisor->schedule);
    struct replay replay;
    if (!advisor->schedule->compiles.count || !advice_is_nvcc(advisor, unit))
        return;
    const struct measurement *compile = schedule_unit(advisor->schedule, unit);
    double code_s = schedule_seconds(advisor->schedule, unit, ON_DEVICE_CODE);
    if (code_s < of_the_build * advisor->now.wall_s || compile->usage.wall_s > budget_s ||
        replay_prepare(&replay, compile, &advisor->consent))
        return;
    progress("Compiling %s with line information", measurement_name(compile));
    struct blame blame = profile_take(&replay, false, NULL).blame;
    if (blame.functions.count && !blame.functions.items->is_tiny)
        stop_inlining(advisor, unit, &blame, code_s);
}
