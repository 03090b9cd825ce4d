#include "store/salvage.h"

#include "base/arena.h"
#include "base/file.h"
#include "store/damage.sql.h"
#include "store/format.h"
#include "store/pages.h"
#include "store/schema.h"
#include "store/sets.h"
#include "store/upgrade.h"

#include <sys/param.h>

/* A table of the damaged file, made anew. */
struct saved_table {
    const char *name, *insert;
    struct strings types; /* of its columns */
    bool has_rowid;
};

struct saving {
    struct db *to;
    struct {
        LIST_OF(struct saved_table);
    } tables;
    const struct saved_table *table; /* that is being read with SQL */
};

static void insert_row(struct db *db, const struct saved_table *table, struct values row)
{
    struct value *cells = arena_alloc(table->types.count * sizeof *cells);
    for (size_t i = 0; i < table->types.count; i++)
        cells[i] = named(text_format("%zu", i), i < row.count ? row.items[i] : (struct value){0});
    db_repeat(db, table->insert, (struct values){cells, table->types.count});
}

static void save_selected(const struct table *row, void *context)
{
    const struct saving *saving = context;
    insert_row(saving->to, saving->table, (struct values){row->rows.items[0], row->keys.count});
}

/* An upgrade adds a few columns to the wide tables, and leaves their older rows as short as they
 * were. */
static bool fits(const struct saved_table *table, struct values row, bool has_rowid)
{
    size_t columns = table->types.count;
    if (table->has_rowid != has_rowid || row.count > columns || row.count < columns - columns / 8)
        return false;
    for (size_t i = 0; i < row.count; i++)
        if (row.items[i].type &&
            (row.items[i].type == VALUE_TEXT) != text_equal(table->types.items[i], "TEXT"))
            return false;
    return true;
}

/* A row may fit several tables of sets. In the wrong one it fails the test of its set's key. */
static void save_found(void *context, struct values row, bool has_rowid)
{
    const struct saving *saving = context;
    FOR_EACH (table, &saving->tables)
        if (fits(table, row, has_rowid))
            insert_row(saving->to, table, row);
}

static struct saved_table describe_table(struct db *db, const char *name, bool has_rowid)
{
    struct saved_table table = {.name = name, .has_rowid = has_rowid};
    struct strings places = {0};
    table.types = db_texts(db, "SELECT type FROM pragma_table_info(:name)",
                           VALUES(named("name", as_text(name))));
    for (size_t i = 0; i < table.types.count; i++)
        strings_add(&places, text_format(":%zu", i));
    table.insert =
        text_format("INSERT OR IGNORE INTO %s VALUES (%s)", name, strings_join(&places, ", "));
    return table;
}

static void create_tables(struct saving *saving, struct db *from)
{
    struct table *objects = db_query(from, sql_definitions, NO_VALUES);
    schema_set_format(saving->to, schema_format(from, "main"));
    if (from->error)
        db_fail(saving->to, from->error_code, from->error);
    FOR_EACH_ROW (row, objects) {
        db_repeat(saving->to, table_text(objects, row, "sql"), NO_VALUES);
        if (table_number(objects, row, "is_saved"))
            *LIST_ADD(&saving->tables) =
                describe_table(saving->to, table_text(objects, row, "name"),
                               table_cell(objects, row, "has_rowid")->integer);
    }
}

struct salvage salvage_read(const char *path)
{
    struct saving saving = {.to = db_open("", SQLITE_OPEN_READWRITE, 0)};
    struct db *from = store_open_unchanging(path);
    /* Otherwise SQLite refuses a file that is shorter than its header says. */
    db_run(from, "PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON");
    db_run(saving.to, "BEGIN");
    create_tables(&saving, from);
    /* What SQLite still reaches comes first, since other pages may hold older versions of it. */
    FOR_EACH (table, &saving.tables) {
        saving.table = table;
        db_each(from, text_format("SELECT * FROM %s", table->name), NO_VALUES, save_selected,
                &saving);
        db_forget_error(from);
    }
    db_close(from);
    pages_read_rows(file_map(path), save_found, &saving);
    db_run(saving.to, "COMMIT");

    struct salvage salvage = {saving.to,
                              db_value(saving.to, sql_drop_broken_calls, NO_VALUES).integer};
    sets_drop_incomplete_headers(salvage.db, schema_format(salvage.db, "main"));
    upgrade_database(salvage.db, false);
    sets_drop_incomplete(salvage.db);
    salvage.lost_calls += db_value(salvage.db, sql_drop_broken_calls, NO_VALUES).integer;
    return salvage;
}
