#include "cuda/dry_run.h"

#include "base/process.h"
#include "base/text.h"
#include "base/words.h"
#include "cuda/phase.h"
#include "shims/programs.h"

void dry_run_read(struct effective_flags *flags, const char *listing)
{
    struct strings lines = strings_split(listing, "\n");
    FOR_EACH (line, &lines) {
        const char *step = text_starts(*line, " \"") ? *line : text_after(*line, "#$ ");
        struct strings words = words_split(step, " ", "\"");
        if (!words.count)
            continue;
        struct strings arguments = {words.items + 1, words.count - 1, 0};
        enum phase phase = phase_of(words.items[0], &arguments, false);
        /* nvcc names the host's driver, whose options are those that its steps would get. */
        if (phase == PHASE_OTHER && program_role(words.items[0]) == PROGRAM_HOST_COMPILER)
            phase = words_have(&arguments, "-E") ? PHASE_PREPROCESS : PHASE_CC1PLUS;
        flags_read_step(flags, phase, &arguments);
    }
}

void dry_run_ask(struct effective_flags *flags, const char *compiler,
                 const struct strings *arguments, const struct command *command)
{
    /* These write files even in a dry run. */
    if (command_flag(command, "-time -fdevice-time-trace -MJ -gen-cdb-fragment-path"))
        return;
    struct strings argv = {0};
    strings_add(&argv, compiler);
    strings_add(&argv, program_role(compiler) == PROGRAM_NVCC ? "--dryrun" : "-###");
    strings_add_all(&argv, arguments->items);
    int status = 0;
    const char *listing = process_ask(argv.items, &status);
    if (!status)
        dry_run_read(flags, listing);
}
