#include "store/merge.h"

#include "base/file.h"
#include "base/text.h"
#include "store/damage.h"
#include "store/format.h"
#include "store/headers.h"
#include "store/keys.h"
#include "store/merge.sql.h"
#include "store/schema.h"
#include "store/series.h"
#include "store/upgrade.h"
#include "store/write.h"

/* A temporary database has no name to attach it by, so its pages go into an attached one. */
static void attach_copy(struct db *db, struct db *source)
{
    db_run(db, "ATTACH '' AS other");
    if (db->error)
        return;
    sqlite3_backup *backup = sqlite3_backup_init(db->handle, "other", source->handle, "main");
    int result = backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
    sqlite3_backup_finish(backup);
    if (result != SQLITE_DONE)
        db_fail(db, result, sqlite3_errstr(result));
}

/* False if the file has no tables. */
static bool attach(struct db *db, const char *path)
{
    struct db *source = store_open_as_it_is(path);
    int format = schema_format(source, "main");
    bool in_place = format == SCHEMA_FORMAT && !sqlite3_db_readonly(source->handle, "main");
    if (format && format != SCHEMA_FORMAT)
        source = store_upgraded_copy(source);
    if (source->error)
        db_fail(db, source->error_code, source->error);
    else if (in_place)
        db_query(db, "ATTACH :path AS other", VALUES(named("path", as_text(path))));
    else if (format)
        attach_copy(db, source);
    db_close(source);
    return format && !db->error;
}

static void move_call(struct db *db, int64_t from, int64_t to)
{
    db_query(db, sql_move_call,
             VALUES(named("from", as_hash((uint64_t)from)), named("to", as_hash((uint64_t)to))));
}

/* Returns the id that follows from the call's own facts. It keeps the call's place in time. */
static int64_t mark_as_moved(struct db *db, int64_t id, int64_t first_id)
{
    int64_t identity = db_value(db, sql_mark_as_moved, VALUES(named("id", as_count(id)))).integer;
    return store_id_beside(first_id, (uint64_t)identity);
}

/* Both calls get new ids, since otherwise the order of merging would decide which keeps its own. */
static void add_colliding_call(struct db *db, int64_t id, int64_t first_id)
{
    /* Rows are copied whole, so the two calls take turns at the id, and wait at these. */
    enum { HOLDER_WAITS = -1, NEWCOMER_WAITS = -2 };
    move_call(db, id, HOLDER_WAITS);
    db_query(db, sql_add_call, VALUES(named("id", as_count(id))));
    int64_t derived = mark_as_moved(db, id, first_id);
    move_call(db, id, NEWCOMER_WAITS);
    move_call(db, HOLDER_WAITS, id);
    move_call(db, NEWCOMER_WAITS, store_free_id(db, derived));
    if (db_value(db, sql_holds_first_id, VALUES(named("id", as_count(first_id)))).integer)
        move_call(db, first_id, store_free_id(db, mark_as_moved(db, first_id, first_id)));
}

static void merge_attached(struct db *db)
{
    keys_add_functions(db);
    db_run(db, "BEGIN IMMEDIATE");
    db_run(db, sql_merge_builds);
    db_run(db, sql_merge_shared);
    header_lists_merge(db);
    struct table *colliding = db_query(db, sql_merge_calls, NO_VALUES);
    FOR_EACH_ROW (row, colliding)
        add_colliding_call(db, table_cell(colliding, row, "id")->integer,
                           table_cell(colliding, row, "first_id")->integer);
    db_run(db, "COMMIT");
}

/* This must run after an error as well. */
static void detach(struct db *db)
{
    sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    sqlite3_exec(db->handle, "DETACH other", NULL, NULL, NULL);
}

void store_merge_unsettled(struct db *db, const char *path)
{
    if (!db->error && attach(db, path))
        merge_attached(db);
    detach(db);
}

void store_settle(struct db *db)
{
    db_run(db, "BEGIN IMMEDIATE");
    series_note_again(db);
    db_run(db, "COMMIT");
}

void store_merge(struct db *db, const char *path)
{
    store_merge_unsettled(db, path);
    store_settle(db);
}

void store_merge_open(struct db *db, struct db *source)
{
    if (source->error)
        db_fail(db, source->error_code, source->error);
    attach_copy(db, source);
    merge_attached(db);
    detach(db);
    store_settle(db);
}

struct db *store_open_for_merging(const char *path)
{
    struct db *db = store_open_for_writing(path, STORE_SHARED, STORE_READER_WAIT_MS);
    /* The indexes on units are written in no order. */
    db_run(db, "PRAGMA cache_size = -65536");
    damage_note_home(db);
    return db;
}

struct store_totals store_count(struct db *db)
{
    static const struct field fields[] = {
        FIELD(struct store_totals, builds), FIELD(struct store_totals, calls), {0}};
    struct store_totals totals = {0};
    db_select_one(db, sql_totals, fields, NO_VALUES, &totals);
    return totals;
}

struct db *store_check_input(const char *path)
{
    struct db *db =
        file_size(path) > 0 ? store_open_as_it_is(path) : db_open("", SQLITE_OPEN_READWRITE, 0);
    if (!file_exists(path))
        db_fail(db, SQLITE_CANTOPEN, "there is no such file");
    else if (file_size(path) <= 0)
        db_fail(db, SQLITE_CANTOPEN, file_size(path) ? "it is not a regular file" : "it is empty");
    else if (!schema_format(db, "main"))
        db_fail(db, SQLITE_FORMAT, "it holds no tables");
    damage_check(db);
    db_close(db);
    return db;
}
