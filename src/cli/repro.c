#include "experiment/repro.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/one_file.h"
#include "experiment/trust.h"

#include <stdlib.h>

static int repro(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, PLAIN_FORMATS);
    const struct measurement *unit = one_file_compile(&reader, arguments);
    const char *archive = arguments_value(arguments, "--output",
                                          text_format("%s-repro.tar.gz", path_stem(unit->source)));
    if (file_exists(archive))
        cli_fail("%s exists already; remove it, or give another name with --output", archive);
    if (!file_is_folder(path_folder(archive)))
        cli_fail("there is no folder %s to write %s into", path_folder(archive),
                 path_base(archive));
    struct consent consent = one_file_consent(arguments);
    struct replay replay = one_file_replay(unit, &consent);
    const char *error =
        repro_write(&reader.document, &replay, path_absolute(archive), cli_progress);
    if (error)
        cli_fail("%s", error);
    reader_finish(&reader);
    return EXIT_SUCCESS;
}

const struct cli_command command_repro = {
    .name = "repro",
    .operands = "FILE",
    .summary = "Pack a file, its headers, flags and measurements for a compiler bug report",
    .example = "nvcc-trace repro src/solver.cu",
    .options = (const struct cli_option[]){{"--output", "FILE",
                                            "the archive to write; by default NAME-repro.tar.gz"},
                                           OPTION_TRUST,
                                           OPTION_NVCC,
                                           OPTION_NO_MASK,
                                           OPTION_BUILD,
                                           OPTION_DB,
                                           OPTION_FORMAT,
                                           {0}},
    .run = repro,
};
