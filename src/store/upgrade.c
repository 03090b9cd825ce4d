#include "store/upgrade.h"

#include "base/arena.h"
#include "base/path.h"
#include "store/fields.h"
#include "store/headers.h"
#include "store/keys.h"
#include "store/schema.h"
#include "store/seal.h"
#include "store/series.h"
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

static void move_headers(const struct table *set, void *db)
{
    struct value key = *table_cell(set, 0, "set_id");
    struct header_list headers = {0};
    DB_READ_ALL(&headers, db, sql_old_headers, header_fields, VALUES(named("key", key)));
    header_lists_write(db, key, &headers);
}

static void convert(struct db *db, int format)
{
    db_run(db, sql_drop_views);
    db_run(db, format == 1 ? sql_set_aside_format_1 : sql_set_aside_format_2);
    schema_complete(db, "table");
    db_run(db, format == 1 ? sql_copy_format_1 : sql_copy_format_2);
    schema_complete(db, "index");
    db_each(db, sql_old_header_sets, NO_VALUES, move_headers, db);
    db_run(db, sql_drop_old_headers);
    series_note_again(db);
    schema_complete(db, "view");
    schema_set_format(db, SCHEMA_FORMAT);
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
    if (is_old(format))
        convert(db, format);
    if (is_old(format) && is_own)
        seal_all_calls(db);
    db_run(db, "COMMIT");
}

bool upgrade_is_possible(struct db *db, int format)
{
    return !db_value(db, sql_altered_table, VALUES(named("format", as_count(format)))).text;
}
