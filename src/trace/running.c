#include "trace/running.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/words.h"
#include "binary/ptx.h"
#include "cuda/command.h"
#include "cuda/phase.h"
#include "record/events.h"
#include "trace/scratch.h"

enum { EVENTS_LIMIT = 64 * 1024 * 1024, PTX_LIMIT = 1024 * 1024 * 1024 };

static const char *name_of(const struct process *compiler)
{
    FOR_EACH (word, &compiler->arguments)
        if (**word != '-' && command_language_of(*word))
            return *word;
    struct strings outputs = words_values(&compiler->arguments, "-o");
    return outputs.count ? outputs.items[outputs.count - 1] : path_base(compiler->executable);
}

/* The file is read rather than mapped, since its owner may cut it short at any moment. */
static void read_ptx(struct running_call *call, const struct process *ptxas)
{
    FOR_EACH (word, &ptxas->arguments)
        if (**word == '/' && text_ends(*word, ".ptx"))
            ptx_read_functions(file_read(*word, PTX_LIMIT), NULL, &call->functions);
}

static struct running_call describe(const struct process_list *processes, double now)
{
    struct running_call call = {.name = name_of(processes->items),
                                .wall_s = now - processes->items[0].started,
                                .phase = PHASE_OTHER};
    FOR_EACH (process, processes) {
        enum phase phase =
            phase_of(process->executable, &process->arguments, process->has_children);
        if (process->ended >= 0 || phase == PHASE_OTHER)
            continue;
        call.phase = phase;
        call.arch = phase_arch(phase, &process->arguments);
        call.step_s = now - process->started;
        if (phase == PHASE_PTXAS)
            read_ptx(&call, process);
        break;
    }
    return call;
}

static int oldest_first(const void *left, const void *right)
{
    return ORDER_OF(((const struct running_call *)right)->wall_s,
                    ((const struct running_call *)left)->wall_s);
}

struct running_calls running_find(const char *database)
{
    struct strings files = scratch_live_events(database);
    struct running_calls calls = {0};
    FOR_EACH (file, &files) {
        struct process_list processes = events_read(file_read(*file, EVENTS_LIMIT));
        if (processes.count && processes.items[0].ended < 0)
            *LIST_ADD(&calls) = describe(&processes, clock_monotonic());
    }
    LIST_SORT(&calls, oldest_first);
    return calls;
}
