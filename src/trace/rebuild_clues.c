#include "trace/rebuild_clues.h"

#include "base/file.h"

#include <sys/stat.h>

enum { NAMED_INPUTS = 8 };

void rebuild_clues_start(struct record *record)
{
    record->old_output_at =
        record->units.count ? file_modified_at(record->units.items[0].output) : 0;
}

void rebuild_clues_collect(struct record *record)
{
    const struct unit *unit = record->units.items;
    double then = record->old_output_at;
    /* A cache may have written the new output before we looked. */
    if (!unit || !unit->source || !record->build.has_work || then <= 0 ||
        then >= record->started_at)
        return;
    clue_add(&record->clues, CLUE_HAD_OUTPUT, "output", NULL);
    if (file_modified_at(unit->source) > then)
        clue_add(&record->clues, CLUE_NEWER, "source", NULL);
    size_t named = 0;
    FOR_EACH (header, &unit->headers)
        if (header->digest && file_modified_at(header->path) > then && named++ < NAMED_INPUTS)
            clue_add(&record->clues, CLUE_NEWER, header->path, NULL);
}
