#include "record/cache.h"

#include "base/file.h"
#include "base/process.h"
#include "base/words.h"
#include "record/steps.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* Adds up a group such as "cache_hits":{"counts":{"C/C++":3,"CUDA":1,"PTX":1}}. Host code is left
 * out, so that a build's other files do not blur the answer. */
static double cuda_count(const char *stats, const char *group)
{
    const char *label = text_format("\"%s\":{\"counts\":{", group), *found = strstr(stats, label);
    const char *start = found ? found + strlen(label) : "";
    struct strings entries = strings_split(text_copy_n(start, strcspn(start, "}")), ",");
    double sum = 0;
    FOR_EACH (entry, &entries)
        if (text_among(*entry, "\"CU* \"PTX*"))
            sum += text_number_after(*entry, "\":");
    return sum;
}

static struct cache_counts parse_counts(const char *stats)
{
    struct cache_counts counts = {.are_known =
                                      text_contains(stats, "\"cache_hits\":{\"counts\":{")};
    if (!counts.are_known)
        return counts;
    counts.hits = cuda_count(stats, "cache_hits");
    counts.compiles = cuda_count(stats, "cache_misses") + cuda_count(stats, "cache_errors") +
                      text_number_after(stats, "\"requests_not_cacheable\":") +
                      text_number_after(stats, "\"forced_recaches\":") +
                      text_number_after(stats, "\"cache_timeouts\":");
    counts.has_remote_work = text_contains(stats, "\"dist_compiles\":{\"");
    return counts;
}

static struct cache_counts ask_counts(const char *sccache)
{
    /* An old sccache starts its server for this, which must get the environment of the build. */
    const char *argv[] = {sccache, "--show-stats", "--stats-format", "json", NULL};
    return parse_counts(process_read(argv, (const char *const *)environ, NULL));
}

struct cache_counts cache_ask_counts(const struct invocation *call)
{
    bool is_worth_it = text_equal(program_name(call->cache), "sccache") &&
                       call->command.kind == KIND_COMPILE && command_has_cuda(&call->command);
    return is_worth_it ? ask_counts(call->cache) : (struct cache_counts){0};
}

/* The server counts all clients together, so the counts tell only where one of them stood still. */
static const char *result_of_sccache(const struct record *record, const char *sccache,
                                     struct cache_counts before)
{
    struct cache_counts after = before.are_known ? ask_counts(sccache) : before;
    if (after.are_known && after.hits > before.hits && after.compiles == before.compiles)
        return "hit";
    if (after.are_known && after.hits == before.hits && after.compiles > before.compiles)
        return "miss";
    /* An old sccache hands the probe to all that it starts, so a compile would have been seen. */
    return steps_find(record, PHASE_PREPROCESS) && !after.has_remote_work ? "hit" : "unknown";
}

/* ccache starts every compile itself, even one that distcc or icecc then sends elsewhere. */
static const char *result_of_ccache(const struct process_list *processes,
                                    const struct process *ccache)
{
    FOR_EACH (process, processes)
        if (process > ccache && program_role(process->executable) != PROGRAM_CACHE &&
            words_have(&process->arguments, "-c -dc -S") &&
            process->parent == ccache - processes->items &&
            !words_have(&process->arguments, "-E -M -MM"))
            return "miss";
    return ccache && !ccache->has_unseen_child ? "hit" : "unknown";
}

/* sccache can take device code from its cache and still compile the host's part. */
bool cache_saw_compile(const struct record *record, const struct command *command)
{
    if (command_has_cuda(command))
        return steps_find(record, PHASE_CICC);
    return steps_find(record, PHASE_CC1PLUS) || steps_find(record, PHASE_CC1) ||
           steps_find(record, PHASE_AS);
}

/* Under sccache the work is its server's, so the call's own usage says nothing. */
static void take_usage_of_server(struct record *record)
{
    if (!record->steps.count)
        record->usage = (struct usage){record->usage.wall_s, UNKNOWN, UNKNOWN};
    FOR_EACH (step, &record->steps) {
        record->usage.cpu_s += MAX(step->usage.cpu_s, 0);
        record->usage.peak_rss_bytes =
            MAX(record->usage.peak_rss_bytes, step->usage.peak_rss_bytes);
    }
}

/* A launcher script may start a cache that the command line does not show. */
static const struct process *find_cache(const struct process_list *processes, const char *named)
{
    FOR_EACH (process, processes) {
        if (program_role(process->executable) == PROGRAM_CACHE ||
            (named && file_same(process->executable, named)))
            return process;
        /* One that nvcc starts serves only a step. */
        if (program_role(process->executable) == PROGRAM_NVCC)
            break;
    }
    return NULL;
}

void cache_judge(struct record *record, const struct invocation *call,
                 const struct process_list *processes, struct cache_counts before)
{
    const struct process *process = find_cache(processes, call->cache);
    const char *cache = text_or(call->cache, process ? process->executable : NULL);
    bool is_sccache = text_equal(program_name(cache), "sccache");
    if (is_sccache)
        take_usage_of_server(record);
    if (!cache || call->command.kind != KIND_COMPILE)
        return;
    if (record->exit_status || cache_saw_compile(record, &call->command))
        record->cache = "miss";
    else
        record->cache = is_sccache ? result_of_sccache(record, cache, before)
                                   : result_of_ccache(processes, process);
}
