#include "store/prune.h"

#include "base/json.h"
#include "store/prune.sql.h"

/* Shared headers and flags stay, so a share of the calls frees a little less than its share. */
static const double size_margin = 0.98;

int64_t prune_size_of(struct db *db)
{
    return db_value(db, "PRAGMA page_count", NO_VALUES).integer *
           db_value(db, "PRAGMA page_size", NO_VALUES).integer;
}

static void spare_those_going_on(struct db *db, bool (*goes_on)(const struct build_signs *))
{
    static const struct field fields[] = {FIELD(struct build_signs, id),
                                          FIELD(struct build_signs, leader),
                                          FIELD(struct build_signs, runs),
                                          FIELD(struct build_signs, open_runs),
                                          FIELD(struct build_signs, last_record_at),
                                          {0}};
    struct {
        LIST_OF(struct build_signs);
    } builds = {0};
    DB_READ_ALL(&builds, db, sql_doomed_builds, fields, NO_VALUES);
    FOR_EACH (build, &builds)
        if (goes_on(build))
            db_query(db, sql_spare, VALUES(named("id", as_text(build->id))));
}

/* False if no build went. `goes_on` may be NULL. */
static bool delete_builds(struct db *db, const char *choice, struct values parameters,
                          bool (*goes_on)(const struct build_signs *))
{
    db_run(db, sql_begin);
    db_query(db, choice, parameters);
    if (goes_on)
        spare_those_going_on(db, goes_on);
    bool found = db_value(db, "SELECT count(*) FROM doomed", NO_VALUES).integer;
    if (found) {
        db_run(db, sql_delete_doomed);
        db_run(db, sql_delete_commits);
    }
    db_run(db, "COMMIT");
    return found && !db->error;
}

static void shrink_file(struct db *db)
{
    db_run(db, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
}

static void delete_to_limits(struct db *db, struct prune_limits limits)
{
    bool deleted = delete_builds(db, sql_by_age_and_count,
                                 VALUES(named("ended_before", as_real(limits.ended_before)),
                                        named("builds", as_count(limits.builds))),
                                 limits.goes_on);
    if (deleted || (limits.bytes >= 0 && prune_size_of(db) > limits.bytes))
        shrink_file(db);
    while (limits.bytes >= 0 && prune_size_of(db) > limits.bytes) {
        double share = size_margin * (double)limits.bytes / (double)prune_size_of(db);
        if (!delete_builds(db, sql_by_share, VALUES(named("share", as_real(share))),
                           limits.goes_on))
            break;
        shrink_file(db);
    }
}

struct prune_result prune_to(struct db *db, struct prune_limits limits)
{
    int64_t live_outputs = db_value(db, sql_live_outputs, NO_VALUES).integer;
    delete_to_limits(db, limits);
    return (struct prune_result){
        .deleted = db_query(db, "SELECT * FROM deleted ORDER BY started_at", NO_VALUES),
        .builds_left = db_value(db, "SELECT count(*) FROM build", NO_VALUES).integer,
        .builds_going_on = db_value(db, "SELECT count(*) FROM spared", NO_VALUES).integer,
        .forgotten_outputs = live_outputs - db_value(db, sql_live_outputs, NO_VALUES).integer};
}

void prune_all_but(struct db *db, const char *build_id)
{
    delete_builds(db, sql_all_but_one, VALUES(named("id", as_text(build_id))), NULL);
}

void prune_alike(struct db *db, struct db *example)
{
    struct strings ids = db_texts(example, sql_pruned_builds, NO_VALUES);
    delete_builds(db, sql_listed, VALUES(named("ids", as_text(json_array(&ids)))), NULL);
}
