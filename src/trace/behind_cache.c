#include "trace/behind_cache.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "trace/child.h"
#include "trace/evidence.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A cache hashes the preprocessed text, so the compiler's digest goes into that. It stands as a
 * header that does not exist, since ccache then takes no short cut past the preprocessor. */
static _Noreturn void preprocess_and_sign(const struct invocation *call)
{
    child_guard(call->path, &call->argv);
    struct child child = child_start(&call->argv, &(struct strings){0}, false);
    child_wait(&child, NULL);
    const char *output = command_output_of(&call->command, NULL);
    const char *compiler = evidence_past_forwarding(process_find(call->compiler));
    int fd = output ? open(output, O_WRONLY | O_APPEND | O_CLOEXEC) : STDOUT_FILENO;
    if (!child.wait_status && dprintf(fd, "# 1 \"/dev/null/nvcc-trace/%016llx\"\n",
                                      (unsigned long long)file_hash(compiler)) < 0)
        exit(EXIT_FAILURE);
    child_exit_alike(child.wait_status);
}

static bool skips_preprocessor(const char *cache, const struct command *command)
{
    if (!text_equal(program_name(cache), "ccache") || !command_flag(command, "-MD -MMD -Wp,-M*"))
        return false;
    const char *argv[] = {cache, "--get-config", "depend_mode", NULL};
    return text_starts(process_read(argv, (const char *const *)environ, NULL), "true");
}

void behind_cache_answer(const struct invocation *call)
{
    const char *parent = path_real(text_format("/proc/%d/exe", (int)getppid()));
    if (!parent || program_role(parent) != PROGRAM_CACHE)
        return;
    if (command_flag(&call->command, "-E") && !command_flag(&call->command, "-M -MM"))
        preprocess_and_sign(call);
    if (call->command.kind == KIND_COMPILE && skips_preprocessor(parent, &call->command))
        invocation_give_up(
            "in its depend mode, ccache cannot tell which nvcc stands behind nvcc-trace, and would "
            "serve another toolkit's objects. Give ccache the real nvcc, and put nvcc-trace in "
            "front: 'nvcc-trace ccache nvcc' or 'nvcc-trace make'");
}
