#include "store/damage.h"

#include "base/file.h"
#include "store/damage.sql.h"
#include "store/format.h"
#include "store/schema.h"
#include "store/sets.h"
#include "store/upgrade.h"

#include <sys/param.h>

static const char *find_damage(struct db *db, int format)
{
    const char *verdict = db_value(db, "PRAGMA integrity_check(1)", NO_VALUES).text;
    if (!text_equal(verdict, "ok"))
        return text_replace(verdict ? verdict : "", "*** in database main ***\n", "");
    if (!(format == SCHEMA_FORMAT ? schema_is_whole(db) : upgrade_is_possible(db, format)))
        return "its tables were altered";
    return db_value(db, sql_missing_parts, NO_VALUES).text;
}

void damage_check(struct db *db)
{
    int format = schema_format(db, "main");
    const char *damage = format && !db->is_checked ? find_damage(db, format) : NULL;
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

struct table_copy {
    sqlite3 *from;
    sqlite3_stmt *insert;
    const char *table, *key; /* The key is the first column of the primary key. */
    int64_t last;            /* the greatest key that was read, if keys are numbers */
};

/* Copies rows until the end, which gives true, or until a damaged page. */
static bool copy_rows(struct table_copy *copy, const char *condition)
{
    sqlite3_stmt *select = NULL;
    sqlite3_prepare_v2(copy->from,
                       text_format("SELECT *, %s FROM %s %s", copy->key, copy->table, condition),
                       -1, &select, NULL);
    sqlite3_bind_int64(select, 1, copy->last);
    int result, columns = sqlite3_column_count(select) - 1;
    while ((result = sqlite3_step(select)) == SQLITE_ROW) {
        for (int i = 0; i < columns; i++)
            sqlite3_bind_value(copy->insert, i + 1, sqlite3_column_value(select, i));
        sqlite3_step(copy->insert);
        sqlite3_reset(copy->insert);
        copy->last = MAX(copy->last, sqlite3_column_int64(select, columns));
    }
    sqlite3_finalize(select);
    return result == SQLITE_DONE;
}

/* Keys may lie anywhere in 64 bits, so the search for the rows behind a damaged page takes growing
 * strides. Where one lands on sound pages, the rows before it are read backwards. */
static void copy_past_damage(struct table_copy *copy)
{
    const char *onwards = text_format("WHERE %s >= ?1 ORDER BY %s", copy->key, copy->key),
               *back = text_format("WHERE %s < ?1 ORDER BY %s DESC", copy->key, copy->key);
    for (int64_t stride = 1; !__builtin_add_overflow(copy->last, stride, &copy->last);) {
        int64_t start = copy->last;
        copy_rows(copy, back);
        if (copy_rows(copy, onwards))
            return;
        stride = copy->last > start ? 1 : MIN(stride + stride / 8 + 1, INT64_MAX / 2);
    }
}

static void copy_table(struct db *to, struct table_copy copy)
{
    struct buffer places = {0};
    size_t columns =
        db_query(to, text_format("SELECT * FROM %s", copy.table), NO_VALUES)->keys.count;
    for (size_t i = 0; i < columns; i++)
        buffer_add(&places, i ? ", ?" : "?");
    sqlite3_prepare_v2(
        to->handle,
        text_format("INSERT OR IGNORE INTO %s VALUES (%s)", copy.table, buffer_text(&places)), -1,
        &copy.insert, NULL);
    if (copy.insert && !copy_rows(&copy, text_format("ORDER BY %s", copy.key))) {
        copy_past_damage(&copy);
        copy_rows(&copy, text_format("ORDER BY %s DESC", copy.key));
    }
    sqlite3_finalize(copy.insert);
}

static const char *quoted_name(const char *name)
{
    return name ? text_format("\"%s\"", text_replace(name, "\"", "\"\"")) : "rowid";
}

/* SQLite keeps no more than the first statement of a definition, and nothing else may be run. */
static void create_alike(struct db *to, const char *definition)
{
    sqlite3_stmt *create = NULL;
    if (text_starts(definition, "CREATE "))
        sqlite3_prepare_v2(to->handle, definition, -1, &create, NULL);
    sqlite3_step(create);
    sqlite3_finalize(create);
}

static struct db *copy_what_can_be_read(struct db *from, int format)
{
    struct db *to = db_open("", SQLITE_OPEN_READWRITE, 0);
    struct table *objects = db_query(from, sql_definitions, NO_VALUES);
    if (from->error)
        db_fail(to, from->error_code, from->error);
    db_run(to, "BEGIN");
    schema_set_format(to, format);
    FOR_EACH_ROW (row, objects) {
        create_alike(to, table_text(objects, row, "sql"));
        if (table_number(objects, row, "is_table"))
            copy_table(to,
                       (struct table_copy){.from = from->handle,
                                           .table = quoted_name(table_text(objects, row, "name")),
                                           .key = quoted_name(table_text(objects, row, "key")),
                                           .last = INT64_MIN});
    }
    db_run(to, "COMMIT");
    return to;
}

struct salvage damage_salvage(const char *path)
{
    struct db *from = store_open_unchanging(path);
    /* Otherwise SQLite refuses a file that is shorter than its header says. */
    db_run(from, "PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON");
    struct salvage salvage = {copy_what_can_be_read(from, schema_format(from, "main")), 0};
    db_close(from);
    salvage.lost_calls = db_value(salvage.db, sql_drop_broken_calls, NO_VALUES).integer;
    upgrade_database(salvage.db, false);
    sets_drop_incomplete(salvage.db);
    salvage.lost_calls += db_value(salvage.db, sql_drop_broken_calls, NO_VALUES).integer;
    return salvage;
}
