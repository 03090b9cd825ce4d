#include "store/upgrade.h"

#include "base/arena.h"
#include "base/path.h"
#include "store/fields.h"
#include "store/keys.h"
#include "store/schema.h"
#include "store/seal.h"
#include "store/sets.h"
#include "store/upgrade.sql.h"

static void path_from(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct arena_mark mark = arena_mark();
    const char *path = path_relative((const char *)sqlite3_value_text(values[0]),
                                     (const char *)sqlite3_value_text(values[count - 1]));
    sqlite3_result_text(context, path, -1, SQLITE_TRANSIENT);
    arena_release(mark);
}

static void seal(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct arena_mark mark = arena_mark();
    struct sealed_call call = {(const char *)sqlite3_value_text(values[0]),
                               (const char *)sqlite3_value_text(values[1]),
                               (const char *)sqlite3_value_text(values[2]),
                               (const char *)sqlite3_value_text(values[count - 1])};
    sqlite3_result_int64(context, (int64_t)seal_of(call));
    arena_release(mark);
}

static void seal_all_calls(struct db *db)
{
    /* No view or trigger that the file holds may get a seal made. */
    sqlite3_create_function(db->handle, "seal_of", 4, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL, seal,
                            NULL, NULL);
    db_run(db, sql_seal_calls);
}

static void leave_format_1(struct db *db)
{
    db_run(db, sql_set_aside);
    schema_complete(db, "table");
    db_run(db, sql_copy);
    sets_derive_inclusions(db);
}

static void leave_format_2(struct db *db)
{
    db_run(db, sql_add_columns);
    schema_complete(db, "table");
}

static bool is_old(int format)
{
    return format && format != SCHEMA_FORMAT;
}

void upgrade_database(struct db *db, bool is_own)
{
    if (!is_old(schema_format(db, "main")))
        return;
    keys_add_functions(db);
    sqlite3_create_function(db->handle, "path_from", 2, SQLITE_UTF8, NULL, path_from, NULL, NULL);
    db_run(db, sql_begin);
    /* Another process may have done it while this one waited for the lock. */
    int format = schema_format(db, "main");
    if (is_old(format)) {
        db_run(db, sql_drop_views);
        (format == 1 ? leave_format_1 : leave_format_2)(db);
        if (is_own)
            seal_all_calls(db);
        schema_complete(db, "index");
        schema_complete(db, "view");
        schema_set_format(db, SCHEMA_FORMAT);
    }
    db_run(db, "COMMIT");
}

bool upgrade_is_possible(struct db *db, int format)
{
    return !db_value(db, sql_altered_table, VALUES(named("format", as_count(format)))).text;
}
