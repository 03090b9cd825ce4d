#include "store/damage.h"

#include "base/file.h"
#include "store/damage.sql.h"
#include "store/schema.h"
#include "store/upgrade.h"

#include <sys/param.h>

static const char *find_damage(struct db *db, int format)
{
    const char *verdict = db_value(db, "PRAGMA integrity_check(1)", NO_VALUES).text;
    if (!text_equal(verdict, "ok"))
        return text_replace(text_or(verdict, ""), "*** in database main ***\n", "");
    if (!(format == SCHEMA_FORMAT ? schema_is_whole(db) : upgrade_is_possible(db, format)))
        return "its tables were altered";
    return db_value(db, sql_missing_parts, NO_VALUES).text;
}

void damage_check(struct db *db)
{
    /* Another process may upgrade the file meanwhile, so all of this reads one snapshot. */
    db_run(db, "SAVEPOINT checking");
    int format = schema_format(db, "main");
    const char *damage = format && !db->is_checked ? find_damage(db, format) : NULL;
    db_run(db, "RELEASE checking");
    db->is_checked = true;
    if (damage)
        db_fail(db, SQLITE_CORRUPT, damage);
}

static struct value file_of(struct db *db)
{
    return named("file", as_hash(file_birth(sqlite3_db_filename(db->handle, "main"))));
}

void damage_check_copy(struct db *db)
{
    if (schema_format(db, "main") != SCHEMA_FORMAT ||
        !db_value(db, sql_is_home, VALUES(file_of(db))).integer)
        damage_check(db);
}

void damage_note_home(struct db *db)
{
    if (!db->error && !db_value(db, sql_is_home, VALUES(file_of(db))).integer)
        db_query(db, sql_note_home, VALUES(file_of(db)));
}
