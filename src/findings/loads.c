/* The CUDA libraries that a binary gets when it starts. */
#include "base/file.h"
#include "base/path.h"
#include "cuda/loader.h"
#include "cuda/toolkit.h"
#include "findings/finding.h"

static void add_stub(struct inquiry *inquiry, struct subject subject, const char *path,
                     const char *through)
{
    bool is_in_binary = text_contains(through, "PATH of ");
    finding_add(
        inquiry,
        (struct finding){
            .id = FINDING_STUB_DRIVER,
            .cause = is_in_binary ? "binary" : "environment",
            .severity = is_in_binary ? SEVERITY_ERROR : SEVERITY_WARNING,
            .message = "programs load the toolkit's stub in place of the driver",
            .cost = "the first CUDA call fails with \"CUDA driver is a stub library\" (error 34), "
                    "or no GPU is found",
            .fix = is_in_binary
                       ? "link with -L for the stubs' folder, or -Wl,-rpath-link, and keep it out "
                         "of -Wl,-rpath"
                   : text_contains(through, "LD_LIBRARY_PATH")
                       ? "take that folder out of LD_LIBRARY_PATH; to link, use LIBRARY_PATH or "
                         "-Wl,-rpath-link"
                       : "take the stub out of the loader's folders, and run ldconfig"},
        subject, text_format("libcuda.so.1 is %s, through %s", path, through));
}

/* A library keeps what its earlier versions had, so only an older one can lack something. */
static void compare_with_linked(struct inquiry *inquiry, struct subject subject,
                                const struct measurement *link, const struct clue *loaded)
{
    const char *version = loader_version_of(loaded->subject);
    FOR_EACH (linked, &link->settings->clues) {
        if (!text_equal(linked->kind, CLUE_LINKS) || !version || !linked->detail ||
            !text_contains(path_base(linked->subject), ".so") ||
            !loader_is_same_library(linked->subject, loaded->subject))
            continue;
        int order =
            toolkit_compare_versions(toolkit_release(version), toolkit_release(linked->detail));
        if (order)
            finding_add(
                inquiry,
                (struct finding){
                    .id = FINDING_RUNTIME_MISMATCH,
                    .cause = text_format("loads %s", path_folder(loaded->subject)),
                    .severity = order < 0 ? SEVERITY_WARNING : SEVERITY_NOTE,
                    .message = text_format(FILES " will load %s CUDA libraries than the link took",
                                           order < 0 ? "older" : "newer"),
                    .cost = order < 0 ? "\"undefined symbol\" as the program starts, or the faults "
                                        "and the speed of the older release"
                                      : "it runs with another release than it was built with",
                    .fix = text_format("replace %s with %s", loaded->detail,
                                       path_folder(linked->subject))},
                subject,
                text_format("linked with %s, but the loader finds %s first, through %s",
                            path_base(linked->subject), path_base(loaded->subject),
                            loaded->detail));
    }
}

/* Where the machine is judged, its present environment counts, and else that of the link. */
static struct clue_list loads_of(const struct inquiry *inquiry, const struct measurement *link)
{
    if (!inquiry->survey || !link->output || file_size(link->output) != link->output_bytes)
        return link->settings->clues;
    struct clue_list clues = {0};
    clue_add_loads(&clues, link->output);
    return clues;
}

static void judge_link(struct inquiry *inquiry, struct subject subject,
                       const struct measurement *link)
{
    enum call_kind kind = link->settings->kind;
    if (link->source || (kind != KIND_LINK && kind != KIND_COMPILE_LINK))
        return;
    struct clue_list clues = loads_of(inquiry, link);
    FOR_EACH (clue, &clues)
        if (text_equal(clue->kind, CLUE_LOADS_STUB))
            add_stub(inquiry, subject, clue->subject, clue->detail);
        else if (text_equal(clue->kind, CLUE_LOADS))
            compare_with_linked(inquiry, subject, link, clue);
}

void find_wrong_loads(struct inquiry *inquiry)
{
    finding_judge_made(inquiry, judge_link);
}

void find_stub_here(struct inquiry *inquiry)
{
    struct loaded_library driver = loader_driver();
    if (driver.is_stub)
        add_stub(inquiry, (struct subject){0}, driver.path, driver.through);
}
