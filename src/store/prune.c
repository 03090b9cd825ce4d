#include "store/prune.h"

#include "store/prune.sql.h"

/* Shared headers and flags stay, so a share of the calls frees a little less than its share. */
static const double size_margin = 0.98;

int64_t prune_size_of(struct db *db)
{
    return db_value(db, "PRAGMA page_count", NO_VALUES).integer *
           db_value(db, "PRAGMA page_size", NO_VALUES).integer;
}

/* False if `choice` named no build. */
static bool delete_builds(struct db *db, const char *choice, struct values parameters)
{
    db_run(db, sql_begin);
    db_query(db, choice, parameters);
    bool found = db_value(db, "SELECT count(*) FROM doomed", NO_VALUES).integer;
    if (found)
        db_run(db, sql_delete_doomed);
    db_run(db, "COMMIT");
    return found && !db->error;
}

static void shrink_file(struct db *db)
{
    db_run(db, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
}

struct table *prune_to(struct db *db, struct prune_limits limits)
{
    bool deleted = delete_builds(db, sql_by_age_and_count,
                                 VALUES(as_real(limits.ended_before), as_count(limits.builds)));
    if (deleted || (limits.bytes >= 0 && prune_size_of(db) > limits.bytes))
        shrink_file(db);
    while (limits.bytes >= 0 && prune_size_of(db) > limits.bytes) {
        double share = size_margin * (double)limits.bytes / (double)prune_size_of(db);
        if (!delete_builds(db, sql_by_share, VALUES(as_real(share))))
            break;
        shrink_file(db);
    }
    return db_query(db, "SELECT * FROM deleted ORDER BY started_at", NO_VALUES);
}

void prune_all_but(struct db *db, const char *build_id)
{
    delete_builds(db, "INSERT INTO doomed SELECT id FROM build WHERE id != ?1",
                  VALUES(as_text(build_id)));
}
