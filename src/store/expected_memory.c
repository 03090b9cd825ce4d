#include "store/expected_memory.h"

#include "base/file.h"
#include "store/expected_memory.sql.h"
#include "store/schema.h"

#include <sys/param.h>

enum { WAIT_MS = 200 };

void expected_memory_of_call(const char *database, const struct record *record,
                             double expected[PHASE_COUNT])
{
    static const struct field fields[] = {
        FIELD_NAMED(struct step, phase, "phase", phase_names),
        FIELD_AS(struct step, usage.peak_rss_bytes, "peak_rss_bytes"),
        {0}};
    struct db *db =
        db_open(file_size(database) > 0 ? database : ":memory:", SQLITE_OPEN_READWRITE, WAIT_MS);
    /* The query reads only what every format has. */
    schema_format(db, "main");
    FOR_EACH (unit, &record->units) {
        struct cursor peaks = db_select(
            db, sql_peaks, fields,
            VALUES(named("source", as_text(unit->source)), named("output", as_text(unit->output))));
        for (struct step step; db_next(&peaks, &step);)
            expected[step.phase] = MAX(expected[step.phase],
                                       EXPECTED_MEMORY_MARGIN * (double)step.usage.peak_rss_bytes);
    }
    db_close(db);
}
