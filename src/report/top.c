#include "report/top.h"

#include "base/quantity.h"
#include "record/machine.h"

static const char *phase_now(const struct running_call *call)
{
    if (call->is_waiting)
        return "waiting";
    return call->step.phase == PHASE_OTHER ? NULL : phase_name(call->step.phase);
}

static const char *memory_in_use(const struct running_build *build, const struct progress *progress)
{
    const char *used = quantity_bytes(progress->memory_bytes);
    return build->limit_bytes ? text_format("%s of %s", used, quantity_bytes(build->limit_bytes))
                              : used;
}

static void add_calls(struct table *files, const struct running_build *build,
                      const struct progress *progress)
{
    FOR_EACH (call, &build->calls)
        table_add(files, VALUES(as_text(call->unit.source), as_text(call->unit.output),
                                as_text(progress_name(build, call)), as_text(phase_now(call)),
                                as_text(call->step.arch), as_real(call->elapsed_s),
                                as_real(progress->usual_s[call - build->calls.items]),
                                as_count((int64_t)call->memory_bytes), as_text(build->build.id)));
}

static void add_build(struct table *table, const struct running_build *build,
                      const struct progress *progress)
{
    table_add(table, VALUES(as_text(build->build.id), as_text(build->build.label),
                            as_text(build->build.root), as_text(build->database),
                            as_real(progress->elapsed_s), as_count(progress->done),
                            as_count(progress->running), as_count(progress->held),
                            as_count(progress->to_come), as_count((int64_t)progress->memory_bytes),
                            unless_zero((int64_t)build->limit_bytes), as_real(progress->cores),
                            as_real(progress->left_s), as_real(progress->least_left_s),
                            as_real(progress->most_left_s), as_text(progress->left_by)));
}

void top_report(struct document *document, struct watched_builds *watched,
                const struct running_builds *builds, size_t rows)
{
    struct table *files = table_new(
                     "source output _file phase arch elapsed_s usual_s memory_bytes build"),
                 *all = table_new(
                     "id label root database elapsed_s done running held_back waiting "
                     "memory_bytes limit_bytes cores left_s least_left_s most_left_s left_by");
    FOR_EACH (build, builds) {
        struct progress progress = progress_of(watched, build);
        add_build(all, build, &progress);
        add_calls(files, build, &progress);
        document_lead(document, "%.60s, for %s: %s", progress.name,
                      quantity_whole_seconds(progress.elapsed_s), progress_sentence(&progress));
        document_say(document, "Memory %s%s; %.1f of %d cores; in %s",
                     memory_in_use(build, &progress),
                     build->limit_bytes
                         ? ""
                         : text_format(" of %s", quantity_bytes((double)limits_memory_bytes())),
                     progress.cores, limits_cores(), build->build.root);
    }
    if (!builds->count)
        document_lead(document, "No traced build is running.");
    document_add_table(document, "running", files, NULL);
    document_add_table(document, NULL, table_head(files, rows),
                       "elapsed_s=time,usual_s=usual,phase,arch,memory_bytes=memory,_file=file");
    if (files->rows.count > rows)
        document_say(document, "And %zu more.", files->rows.count - rows);
    document_add_table(document, "builds", all, NULL);
}

const char *top_line(struct watched_builds *watched, const struct running_build *build)
{
    struct progress progress = progress_of(watched, build);
    const struct running_call *oldest = build->calls.items;
    /* A compile inside a process has no memory of its own. */
    const char *memory =
        progress.memory_bytes > 0 ? text_format("%s; ", memory_in_use(build, &progress)) : "";
    return text_format("%s; %s%s%s%s, %s", progress_sentence(&progress), memory,
                       progress_name(build, oldest), phase_now(oldest) ? ": " : "",
                       text_or(phase_now(oldest), ""), quantity_whole_seconds(oldest->elapsed_s));
}
