#include "analyze/findings.h"
#include "base/quantity.h"
#include "cli/reader.h"

#include <stdlib.h>

/* A gate that saw nothing has shown nothing, whatever --fail-on says. */
static void add_nothing_recorded(struct table *findings, const struct reader *reader)
{
    const char *scope = reader->scope.description;
    table_add(findings, VALUES(as_text("nothing-recorded"), as_text("error"),
                               as_text("nothing was recorded, so nothing was checked"),
                               as_text(text_format("%s holds no compile or link%s%s", reader->path,
                                                   scope ? " for " : "", scope ? scope : "")),
                               as_text("a check that passed now would hide any mistake"),
                               as_text("build with 'nvcc-trace make' or 'nvcc-trace run -- "
                                       "COMMAND' first, with the same NVCC_TRACE_DB"),
                               as_text("[]")));
}

static int check(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, FINDINGS_FORMATS);
    struct config config = reader_config(&reader, true);
    const char *fail_on =
        arguments_choice(arguments, "--fail-on", CONFIG_SEVERITIES, config.fail_on.value);
    reader_open(&reader, arguments);
    reader_select(&reader, arguments, (struct scope_request){.patterns = arguments->operands});
    struct table *findings = findings_collect(reader.db, &config, NULL);
    if (!reader.scope.count)
        add_nothing_recorded(findings, &reader);
    bool fails = !reader.scope.count || findings_count(findings, fail_on);

    document_lead(&reader.document, "Check %s: %s in %s (--fail-on %s)",
                  fails ? "failed" : "passed", findings_tally(findings),
                  quantity_of(reader.scope.count, "output"), fail_on);
    struct table *summary = table_new("result fail_on outputs covers");
    table_add(summary, VALUES(as_text(fails ? "failed" : "passed"), as_text(fail_on),
                              as_count(reader.scope.count), as_text(reader.scope.description)));
    document_add_object(&reader.document, "summary", summary);
    if (reader.scope.count)
        reader_describe_scope(&reader);
    document_add_findings(&reader.document, findings);
    reader.document.main_table = findings;
    reader_finish(&reader);
    return fails ? EXIT_CHECK_FAILED : EXIT_SUCCESS;
}

const struct cli_command command_check = {
    .name = "check",
    .operands = "[PATH...]",
    .summary = "Fail if the build has findings or breaks the rules of .nvcc-trace.yaml",
    .example = "nvcc-trace check --fail-on error --format github",
    .options =
        (const struct cli_option[]){
            {"--fail-on", "SEVERITY",
             "error, warning, note or never; by default the config's, or warning"},
            OPTION_BUILD,
            OPTION_DB,
            OPTION_FINDINGS_FORMAT,
            {0}},
    .run = check,
};
