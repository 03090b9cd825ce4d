#include "store/merge.h"

#include "base/file.h"
#include "base/text.h"
#include "store/format.h"
#include "store/merge.sql.h"
#include "store/read.h"

void store_merge(struct db *db, const char *path)
{
    db_query(db, "ATTACH ?1 AS other", VALUES(as_text(store_name_for_attaching(path))));
    if (db->error)
        return;
    if (store_check_format(db, "other"))
        db_run(db, sql_merge);
    /* These two must run after an error as well. */
    sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    sqlite3_exec(db->handle, "DETACH other", NULL, NULL, NULL);
}

/* Merging copies whole rows, so every table must have this format's columns. */
static const char *table_shapes(struct db *db)
{
    return db_value(db, sql_table_shapes, NO_VALUES).text;
}

static const char *find_damage(struct db *db)
{
    if (!store_check_format(db, "main"))
        return "it holds no tables";
    const char *verdict = db_value(db, "PRAGMA integrity_check(1)", NO_VALUES).text;
    if (!text_equal(verdict, "ok"))
        return text_format("it is damaged (%s)",
                           text_replace(verdict ? verdict : "", "*** in database main ***\n", ""));
    struct db *sound = db_open(":memory:", SQLITE_OPEN_READWRITE, 0);
    store_create_tables(sound);
    bool has_shape = text_equal(table_shapes(db), table_shapes(sound));
    db_close(sound);
    const char *missing =
        has_shape ? db_value(db, sql_missing_parts, NO_VALUES).text : "its tables were altered";
    return missing ? text_format("it is damaged (%s)", missing) : NULL;
}

const char *store_why_unmergeable(const char *path)
{
    if (file_size(path) <= 0)
        return !file_exists(path)    ? "there is no such file"
               : file_size(path) < 0 ? "it is not a regular file"
                                     : "it is empty";
    struct db *db =
        db_open(store_name_for_attaching(path), SQLITE_OPEN_READWRITE, STORE_READER_WAIT_MS);
    const char *damage = find_damage(db);
    db_close(db);
    return db->error ? db->error : damage;
}
