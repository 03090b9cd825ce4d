/* The input is the file that the probe appends to. */
#include "base/value.h"
#include "record/steps.h"
#include "tests/fuzz/harness.h"

#include <string.h>

static void check_steps(const struct process_list *processes)
{
    struct record record = {0};
    LIST_ADD(&record.units)->word = "k.cu";
    LIST_ADD(&record.units)->output = "a.out";
    struct child child = {.started_monotonic = processes->items[0].started, .wall_s = 10};
    steps_collect(&record, processes, &child);
    FOR_EACH (step, &record.steps)
        REQUIRE(step->unit < (int)record.units.count && step->offset_s >= 0 &&
                step->usage.wall_s >= 0 && step->usage.wall_s <= child.wall_s + 1e-3);
}

void fuzz_one(struct bytes input)
{
    struct process_list processes = events_read(input);
    FOR_EACH (process, &processes) {
        REQUIRE(process->parent >= UNKNOWN && process->parent < process - processes.items);
        REQUIRE(process->exit_status >= UNKNOWN && process->exit_status <= 255);
        REQUIRE(strlen(process->executable) < input.size);
        FOR_EACH (argument, &process->arguments)
            REQUIRE(strlen(*argument) < input.size);
    }
    if (processes.count)
        check_steps(&processes);
}
