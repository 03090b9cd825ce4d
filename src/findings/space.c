/* Calls that failed for lack of room, on a disk or in a binary's address space. */
#include "base/path.h"
#include "base/quantity.h"
#include "findings/finding.h"

static void find_full_disk(struct inquiry *inquiry, struct subject subject,
                           const struct measurement *unit)
{
    const struct clue *clue = clue_find(&unit->settings->clues, CLUE_DISK_FULL);
    if (!clue)
        return;
    bool is_output = text_equal(clue->detail, "the output");
    finding_add(
        inquiry,
        (struct finding){
            .id = FINDING_DISK_FULL,
            .cause = clue->subject,
            .severity = SEVERITY_ERROR,
            .message =
                text_format("the disk of %s has no room for %s", clue->subject, clue->detail),
            .cost = "steps fail with errors that name something else, at another file each time",
            .fix = is_output ? "free some space there, or build on a larger disk"
                             : "set TMPDIR to a folder on a larger disk, or lower -j; each nvcc "
                               "needs at least 4 MB, and a large file hundreds",
            .explains = unit,
            .is_proven = true},
        subject,
        text_format("%s had %s free after the call", clue->subject,
                    quantity_bytes((double)clue->bytes)));
}

static const char *list_parts(const struct clue_list *clues, const char *kind)
{
    struct strings parts = {0};
    FOR_EACH (clue, clues)
        if (text_equal(clue->kind, kind))
            strings_add(&parts, text_format("%s (%s)",
                                            *clue->subject == '/' ? path_shown(clue->subject)
                                                                  : clue->subject,
                                            quantity_bytes((double)clue->bytes)));
    return strings_join(&parts, ", ");
}

static void find_large_binary(struct inquiry *inquiry, struct subject subject,
                              const struct measurement *unit)
{
    const struct clue_list *clues = &unit->settings->clues;
    const struct clue *all = clue_find(clues, CLUE_DEVICE_CODE);
    if (!all || unit->source)
        return;
    const char *archs = list_parts(clues, CLUE_LARGE_ARCH);
    finding_add(
        inquiry,
        (struct finding){
            .id = FINDING_BINARY_TOO_LARGE,
            .cause = unit->output,
            .severity = SEVERITY_ERROR,
            .message =
                text_format("%s would hold %s of device code, and a binary can span 2 GiB",
                            path_shown(measurement_path(unit)), quantity_bytes((double)all->bytes)),
            .cost = "the link fails with \"relocation truncated to fit\"",
            .fix = "build for fewer architectures, compress with -Xfatbin -compress-all, or split "
                   "the library; 'nvcc-trace size OBJECT...' measures what each would save",
            .explains = unit,
            .is_proven = true},
        subject,
        text_format("the largest inputs are %s%s%s", list_parts(clues, CLUE_LARGE_INPUT),
                    *archs ? "; the largest architectures are " : "", archs));
}

void find_lack_of_space(struct inquiry *inquiry)
{
    finding_judge_tried(inquiry, find_full_disk);
    finding_judge_tried(inquiry, find_large_binary);
}
