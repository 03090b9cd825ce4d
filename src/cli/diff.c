#include "compare/diff.h"

#include "cli/one_file.h"
#include "cli/sides.h"
#include "experiment/sass.h"
#include "report/outcome.h"

#include <stdlib.h>

enum { USUAL_ROWS = 10 };

static void compare_instructions(struct reader *reader, const struct comparison *comparison,
                                 const struct arguments *arguments, int64_t limit)
{
    const char *kernel = arguments_value(arguments, "--sass", NULL);
    struct consent consent = one_file_consent(arguments);
    FOR_EACH (pair, &comparison->pairs) {
        if (!kernels_record_of(&pair->old) || !kernels_record_of(&pair->new))
            continue;
        struct sass_choice choice =
            sass_choose(kernels_record_of(&pair->old), kernels_record_of(&pair->new), kernel);
        if (!choice.name)
            continue;
        const char *error = sass_report(&reader->document, &choice, &consent, limit, cli_progress);
        if (error)
            cli_fail("%s", error);
        return;
    }
    cli_fail("no kernel called '%s' is in both builds for one architecture; 'nvcc-trace report "
             "--kernels --each' lists them",
             kernel);
}

static void suggest_next(struct reader *reader, const struct verdict *verdict, bool names_after)
{
    const struct pair *worst = verdict_worst_pair(verdict);
    const struct recorded_build *after = verdict->comparison->after->build;
    if (worst && after->history == reader->history)
        document_next(&reader->document,
                      text_format("explain %s%s%s",
                                  text_shell_word(measurement_name(pair_subject(worst))),
                                  names_after ? " --build " : "",
                                  names_after ? text_shell_word(after->id) : ""),
                      "where that file's time goes");
}

static int diff(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, PLAIN_FORMATS);
    int64_t limit = reader_limit(&reader, arguments, USUAL_ROWS);
    const struct strings *names = &arguments->operands;
    if (names->count + (arguments_value(arguments, "--build", NULL) != NULL) > 2)
        cli_fail("diff takes two builds at most");
    struct config config = reader_config(&reader, false);
    const char *kernel = arguments_value(arguments, "--sass", NULL);
    if (!kernel &&
        arguments_value(arguments, "--trust", arguments_value(arguments, "--nvcc", NULL)))
        cli_fail("--trust and --nvcc go with --sass");
    reader_need_file(&reader, arguments);
    const struct recorded_build *judged = sides_find(
        &reader, names->count == 2 ? names->items[1] : arguments_value(arguments, "--build", NULL));
    reader_show_from(&reader, judged);
    const struct comparison *comparison =
        sides_compare(&reader, names->count ? names->items[0] : NULL, judged, &config.regressions);
    if (!comparison->before)
        cli_fail("there is no baseline for %s: %s%s%s; build again, or name two builds from "
                 "'nvcc-trace builds'",
                 build_describe(judged), comparison->reason, outcome_trouble(judged) ? ". " : "",
                 outcome_trouble(judged) ? outcome_trouble(judged) : "");
    sides_need_common(comparison);
    size_t only_after = comparison->counts[PAIR_ONLY_AFTER];
    if (!names->count && only_after && !outcome_trouble(judged) &&
        only_after + comparison->counts[PAIR_ONLY_BEFORE] == comparison->pairs.count)
        cli_fail("no earlier build compiled any file of %s; build again, or name two builds from "
                 "'nvcc-trace builds'",
                 build_describe(judged));
    if (kernel) {
        compare_instructions(&reader, comparison, arguments, limit);
    } else {
        struct verdict verdict = verdict_of(comparison);
        diff_report(&reader.document, &verdict, limit, text_among(reader.format, "json csv"));
        suggest_next(&reader, &verdict, names->count == 2);
    }
    reader_fail_on_error(comparison->before->history);
    reader_fail_on_error(judged->history);
    reader_finish(&reader);
    return EXIT_SUCCESS;
}

const struct cli_command command_diff = {
    .name = "diff",
    .operands = "[BEFORE [AFTER]]",
    .summary =
        "Tell why one build is slower than another; each is a build, a branch or a database file",
    .example = "nvcc-trace diff cuda-12 cuda-13",
    .options =
        (const struct cli_option[]){
            {"--sass", "KERNEL", "show how this kernel's mix of instructions changed"},
            {"--limit", "N", "show N files, kernels or instructions; by default 10"},
            OPTION_TRUST,
            OPTION_NVCC,
            OPTION_FULL_NAMES,
            OPTION_NO_MASK,
            OPTION_BUILD,
            OPTION_DB,
            OPTION_FORMAT,
            {0}},
    .run = diff,
};
