#include "record/evidence.h"

#include "base/file.h"
#include "base/path.h"
#include "base/words.h"
#include "cuda/find_nvcc.h"

#include <ar.h>
#include <elf.h>
#include <string.h>

enum { FORWARDING_SIZE = 4096, FORWARDING_DEPTH = 4 };

bool evidence_is_binary(const char *path)
{
    return text_starts(file_read(path, SELFMAG).data, ELFMAG);
}

bool evidence_may_ask(const char *path)
{
    const char *real = path_real(path);
    return real && program_role(real) != PROGRAM_CACHE && evidence_is_binary(real);
}

/* The script must be one command, `exec /PATH "$@"`. Any other line could change the call. */
static const char *forwarded_to(const char *path)
{
    struct bytes script = file_read(path, FORWARDING_SIZE);
    if (!text_starts(script.data, "#!") || script.size == FORWARDING_SIZE)
        return NULL;
    struct strings lines = strings_split(script.data, "\n"), commands = {0};
    FOR_EACH (line, &lines) {
        const char *start = *line + strspn(*line, WORDS_BLANKS);
        if (*start && *start != '#')
            strings_add(&commands, start);
    }
    if (commands.count != 1)
        return NULL;
    struct strings words = words_split(commands.items[0], WORDS_BLANKS, "\"'");
    size_t at = words.count && text_equal(words.items[0], "exec");
    bool forwards = words.count == at + 2 && text_equal(words.items[at + 1], "$@") &&
                    text_starts(words.items[at], "/") && file_is_program(words.items[at]);
    return forwards ? words.items[at] : NULL;
}

const char *evidence_past_forwarding(const char *path)
{
    const char *next = path;
    for (int depth = 0; next && depth < FORWARDING_DEPTH; depth++) {
        next = forwarded_to(next);
        if (next && evidence_may_ask(next))
            return find_nvcc_is_us(next) ? path : next;
    }
    return path;
}

struct inner_call {
    const struct process *process;
    struct command command;
    int working; /* how many of that compiler's runs compiled or linked */
};

/* Scripts and caches also run the compiler to preprocess, or to list dependencies. */
static struct inner_call find_inner(const struct process_list *processes, enum program_role role)
{
    struct inner_call inner = {0};
    FOR_EACH (process, processes) {
        if (program_role(process->executable) != role || !evidence_may_ask(process->executable))
            continue;
        struct command command = drivers[driver_with_role(role)].parse(&process->arguments);
        if (!inner.working && (command.kind >= KIND_COMPILE || !inner.process))
            inner = (struct inner_call){process, command, 0};
        inner.working += command.kind >= KIND_COMPILE;
    }
    return inner;
}

/* A script may change folders, compile a temporary copy, or rename the output. */
static bool stands_for_the_call(const struct inner_call *inner, const struct command *outer)
{
    FOR_EACH (input, &inner->command.inputs)
        if (input->language && !file_exists(input->word))
            return false;
    const char *output = command_flag(outer, "-o") ? command_output_of(outer, NULL) : NULL;
    return inner->working == 1 &&
           (!output || text_equal(output, command_output_of(&inner->command, NULL)));
}

/* Keeps the sources and the output as the build named them. */
static void take_options(struct command *outer, const struct command *inner)
{
    outer->flags = inner->flags;
    FOR_EACH (input, &outer->inputs)
        if (input->language && command_has_cuda(inner))
            input->language = "cuda";
}

bool evidence_see_through_script(struct invocation *call, const struct process_list *processes)
{
    enum program_role named = program_role(call->compiler), role = PROGRAM_NVCC;
    if (named == PROGRAM_NVCC || (named != PROGRAM_UNKNOWN && evidence_is_binary(call->compiler)))
        return false;
    struct inner_call inner = find_inner(processes, role);
    if (!inner.process) {
        inner = find_inner(processes, role = PROGRAM_HOST_COMPILER);
        if (!inner.working || (call->role != PROGRAM_NVCC && !command_has_cuda(&inner.command)))
            return false;
    }
    call->role = role;
    call->compiler = inner.process->executable;
    call->arguments = inner.process->arguments;
    if (!stands_for_the_call(&inner, &call->command)) {
        if (inner.working)
            take_options(&call->command, &inner.command);
        return true;
    }
    call->command = inner.command;
    call->argv = (struct strings){0};
    strings_add(&call->argv, inner.process->executable);
    strings_add_all(&call->argv, inner.process->arguments.items);
    return true;
}

static bool made_an_object(const struct command *command)
{
    const char *source = command->inputs.count ? command->inputs.items[0].word : NULL;
    const char *start = file_read(command_output_of(command, source), SARMAG).data;
    return text_starts(start, ELFMAG) || text_starts(start, ARMAG);
}

bool evidence_shows_a_tool(const struct invocation *call, const struct process_list *processes,
                           int exit_status)
{
    if (call->cache || program_is_evident(call->compiler))
        return true;
    FOR_EACH (process, processes)
        if (program_role(process->executable) != PROGRAM_BUILD_TOOL &&
            program_is_evident(process->executable))
            return true;
    /* What is left may have compiled within itself, or on another machine. */
    return exit_status ? call->command.kind == KIND_COMPILE
                       : call->command.kind >= KIND_COMPILE && made_an_object(&call->command);
}
