#include "trace/run.h"

#include "analyze/findings.h"
#include "analyze/gaps.h"
#include "analyze/times.h"
#include "base/quantity.h"
#include "cli/reader.h"
#include "render/render.h"
#include "store/format.h"
#include "store/read.h"
#include "trace/child.h"
#include "trace/guard.h"

#include <stdlib.h>
#include <sys/wait.h>

static void describe_build(struct reader *reader, double wall_s)
{
    struct times times = times_read(reader->db, &reader->scope);
    struct table *slowest = times_rank(reader->db, &(struct ranking){"file", "total", 1});
    long long cached = table_cell(times.summary, 0, "cached")->integer,
              failed = table_cell(times.summary, 0, "failed")->integer;
    document_say(&reader->document, "nvcc-trace: %s", times_headline(&times));
    struct config config = reader_config(reader, false);
    document_say(
        &reader->document, "nvcc-trace: took %s%s%s%s; %s; see 'nvcc-trace report'",
        quantity_seconds(wall_s), failed ? text_format("; %lld failed", failed) : "",
        cached ? text_format("; %lld from a cache", cached) : "",
        table_number(slowest, 0, "wall_s")
            ? text_format("; slowest %s (%s)", table_text(slowest, 0, "file"),
                          quantity_seconds(table_number(slowest, 0, "wall_s")))
            : "",
        findings_tally(findings_collect((struct inquiry){.db = reader->db, .config = &config})));
    struct table *held = db_query(reader->db,
                                  "SELECT count(*) AS calls, max(waited_s) AS longest_s FROM call "
                                  "WHERE build_id = ?1 AND waited_s > 0",
                                  VALUES(as_text(reader->scope.build_id)));
    if (table_number(held, 0, "calls"))
        document_say(&reader->document, "nvcc-trace: the memory guard held back %s, for up to %s",
                     quantity_of(table_cell(held, 0, "calls")->integer, "call"),
                     quantity_seconds(table_number(held, 0, "longest_s")));
}

static void summarise(const struct run_result *result)
{
    struct reader reader = {.path = store_default_path()};
    reader.db = store_open_for_reading(reader.path);
    reader.scope = scope_select(reader.db, &(struct scope_request){.build = result->build_id});
    if (reader.scope.count)
        describe_build(&reader, result->wall_s);
    else
        document_say(
            &reader.document,
            "nvcc-trace: no compile or link was seen; a build that is up to date has none");
    if (!reader.scope.error)
        gaps_report(&reader.document, reader.db, &reader.scope);
    if (reader.db->error) {
        reader.document = (struct document){0};
        document_say(&reader.document, "nvcc-trace: %s",
                     store_explain_error(reader.db, reader.path));
    }
    db_close(reader.db);
    render_text(&reader.document, stderr);
}

static void choose_memory_limit(const struct arguments *arguments)
{
    const char *memory = arguments_value(arguments, "--memory", NULL);
    double limit;
    if (memory && !config_parse_memory(memory, &limit))
        cli_fail("--memory needs " CONFIG_MEMORY_EXAMPLES ", not '%s'", memory);
    /* Calls in a build folder outside the project would not find its config. */
    struct config config = {0};
    if (!memory && !text_from_env(ENV_MEMORY))
        config_load(&config, NULL);
    if (memory || config.memory.value)
        setenv(ENV_MEMORY, memory ? memory : config.memory.value, true);
}

static int run(const struct arguments *arguments)
{
    if (!arguments->operands.count)
        cli_fail("run needs a command, as in 'nvcc-trace run -- make -j8'");
    choose_memory_limit(arguments);
    struct run_result result =
        trace_run(&arguments->operands, arguments_value(arguments, "--label", NULL));
    if (result.build_id && !arguments_value(arguments, "--quiet", NULL) &&
        !WIFSIGNALED(result.wait_status))
        summarise(&result);
    child_exit_alike(result.wait_status);
}

const struct cli_command command_run = {
    .name = "run",
    .operands = "-- COMMAND [ARGUMENT...]",
    .summary = "Run a build unchanged, and record every compile and link in it",
    .example = "nvcc-trace run --label cuda-13 -- cmake --build build",
    .options =
        (const struct cli_option[]){
            {"--label", "LABEL", "a name for this build, for --build"},
            {"--memory", "SIZE",
             "hold compiles back so that they fit in SIZE together; or auto, or off"},
            {"--quiet", NULL, "print no summary"},
            {0}},
    .operands_end_options = true,
    .run = run,
};
