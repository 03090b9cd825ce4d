/* Builds that work with other tools than their user thinks. */
#include "base/path.h"
#include "cuda/toolkit.h"
#include "findings/finding.h"
#include "findings/survey.h"

static struct finding about_stale(const char *used, const char *shell, const char *cache,
                                  bool is_unmeant)
{
    return (struct finding){
        .id = FINDING_STALE_TOOLKIT,
        .cause = text_format("%s %s", used, text_or(cache, "")),
        .severity = is_unmeant ? SEVERITY_WARNING : SEVERITY_NOTE,
        .message =
            text_format("the build uses CUDA %s, while the shell gives CUDA %s", used, shell),
        .cost = "an upgrade does not reach the build, and 'nvcc --version' misleads",
        .fix = cache
                   ? text_format("if you mean CUDA %s, delete %s and configure again; CMake keeps "
                                 "the compiler that it first had",
                                 toolkit_release(shell), path_shown(cache))
                   : text_format("if you mean CUDA %s, change the path of nvcc in the build's "
                                 "files",
                                 toolkit_release(shell))};
}

/* Someone who types a toolkit's path means it. */
static bool is_asked_for(const struct recorded_build *build, const char *nvcc)
{
    const char *argv = build->argv ? text_replace(build->argv, "nvcc-trace", "") : NULL;
    return text_contains(argv, "nvcc") || text_contains(argv, path_folder(path_folder(nvcc)));
}

static void find_stale_toolkit(struct inquiry *inquiry, struct subject subject,
                               const struct measurement *unit)
{
    const struct clue_list *clues = &unit->settings->clues;
    const struct clue *shell = clue_find(clues, CLUE_SHELL_NVCC),
                      *pinned = clue_find(clues, CLUE_PINNED),
                      *home = clue_find(clues, CLUE_HOME_AGREES);
    const struct component *nvcc = settings_component(unit->settings, TOOL_NVCC);
    if (!shell || !nvcc || is_asked_for(unit->build, nvcc->path) || (!pinned && !unit->build->argv))
        return;
    finding_add(inquiry,
                about_stale(unit->settings->toolkit_version, shell->detail,
                            pinned ? pinned->subject : NULL,
                            home || (pinned && text_equal(pinned->detail, "found"))),
                subject,
                text_format("%s %s; PATH%s%s gives %s",
                            pinned ? text_format("%s names", path_shown(pinned->subject))
                                   : "the build calls",
                            nvcc->path, home ? ", like " : "",
                            home ? text_format("%s,", home->subject) : "", shell->subject));
}

/* The shell may have changed since the last build, or there may be no record yet. */
void find_stale_caches(struct inquiry *inquiry)
{
    const struct survey *survey = inquiry->survey;
    const struct install *shell = survey->installs.items;
    bool home_agrees = strings_contain(&shell->found_by, "CUDA_HOME") ||
                       strings_contain(&shell->found_by, "CUDA_PATH");
    FOR_EACH (pin, &survey->pins)
        finding_add(inquiry,
                    about_stale(pin->version, shell->version, pin->choice.cache,
                                pin->choice.was_found || home_agrees),
                    (struct subject){0},
                    text_format("%s names %s; the shell now gives %s",
                                path_shown(pin->choice.cache), pin->choice.nvcc, shell->nvcc));
}

static void find_bypassed_cache(struct inquiry *inquiry, struct subject subject,
                                const struct measurement *unit)
{
    const struct clue *cache = clue_find(&unit->settings->clues, CLUE_CACHE_WITHIN);
    if (!cache || !measurement_is_cuda(unit))
        return;
    const char *name = path_base(cache->subject);
    finding_add(
        inquiry,
        (struct finding){
            .id = FINDING_CACHE_BYPASSED,
            .severity = SEVERITY_NOTE,
            .message = text_format("%s can never hit for " FILES, name),
            .cost = "every CUDA compile runs in full, and fills the cache with entries that "
                    "nothing asks for again",
            .fix = text_format("put the cache before nvcc: '%s nvcc', or "
                               "CMAKE_CUDA_COMPILER_LAUNCHER=%s",
                               name, name)},
        subject,
        text_format("nvcc is not behind %s, but starts it as its host compiler, on temporary files "
                    "whose names differ each time",
                    cache->subject));
}

void find_setup_mistakes(struct inquiry *inquiry)
{
    finding_judge_tried(inquiry, find_stale_toolkit);
    finding_judge_made(inquiry, find_bypassed_cache);
}
