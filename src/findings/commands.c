/* Command lines that cannot work. These explain `build-failed`, and are no findings of their own.
 */
#include "findings/finding.h"
#include "model/members.h"

static void explain(struct inquiry *inquiry, const struct measurement *unit, bool is_proven,
                    const char *message, const char *evidence, const char *fix)
{
    finding_explain(inquiry,
                    (struct finding){.id = FINDING_BUILD_FAILED,
                                     .message = message,
                                     .fix = fix,
                                     .explains = unit,
                                     .is_proven = is_proven},
                    NULL, evidence);
}

static void find_refused_option(struct inquiry *inquiry, const struct measurement *unit)
{
    const struct clue *clue = clue_find(&unit->settings->clues, CLUE_OPTION_REFUSED);
    const struct recorded_flags *flags = clue ? details_flags(unit) : NULL;
    if (!flags || clue->bytes < 0 || (size_t)clue->bytes >= flags->count)
        return;
    const struct recorded_flag *flag = &flags->items[clue->bytes];
    explain(inquiry, unit, true, text_format("this nvcc refuses %s", flag->spelling),
            finding_blame(flag, NULL),
            text_equal(clue->detail, "unknown")
                ? "if it is meant for the host compiler, put -Xcompiler before it; else remove it"
                : "correct its value; 'nvcc --help' lists those that this toolkit takes");
}

static void find_missing_library(struct inquiry *inquiry, const struct measurement *link)
{
    const struct clue *clue = clue_find(&link->settings->clues, CLUE_LIBRARY_MISSING);
    if (clue)
        explain(inquiry, link, false, text_format("the linker finds no lib%s", clue->subject),
                text_format("-l%s is in none of its folders", clue->subject),
                "install that library, or give its folder with -L; a toolkit of another release "
                "may not have it");
}

static void find_missing_device_link(struct inquiry *inquiry, const struct measurement *link)
{
    struct measurement_list inputs = members_unlinked_device_code(inquiry->scope, link);
    struct recorded_steps steps = details_steps(link);
    FOR_EACH (step, &steps)
        if (step->phase == PHASE_NVLINK)
            return;
    if (inputs.count)
        explain(inquiry, link, false, "relocatable device code was never device-linked",
                text_format("%s was compiled with -rdc or -dc", measurement_name(inputs.items[0])),
                "link with nvcc, or add the output of 'nvcc -dlink'; in CMake, set "
                "CUDA_SEPARABLE_COMPILATION in place of the flag");
}

static void judge_failure(struct inquiry *inquiry, struct subject subject,
                          const struct measurement *unit)
{
    (void)subject;
    if (!unit->exit_status)
        return;
    find_refused_option(inquiry, unit);
    if (unit->source)
        return;
    find_missing_library(inquiry, unit);
    find_missing_device_link(inquiry, unit);
}

void find_wrong_commands(struct inquiry *inquiry)
{
    finding_judge_tried(inquiry, judge_failure);
}
