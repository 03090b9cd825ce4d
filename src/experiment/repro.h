/* Packs one compile into an archive that works on another machine and with another toolkit. */
#pragma once

#include "base/document.h"
#include "experiment/replay.h"

/* Writes `archive` only once its contents have compiled in an empty folder. Returns NULL, or
 * what went wrong. */
const char *repro_write(struct document *document, const struct replay *replay, const char *archive,
                        progress_function *progress);
