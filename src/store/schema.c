#include "store/schema.h"

#include "base/text.h"
#include "schema.sql.h"

enum { APPLICATION_ID = 1314280530 };

static int64_t read_pragma(struct db *db, const char *name, const char *pragma)
{
    return db_value(db, text_format("PRAGMA %s.%s", name, pragma), NO_VALUES).integer;
}

int schema_format(struct db *db, const char *name)
{
    /* Read first: a writer may create the tables between two of these. */
    bool has_tables =
        db_value(db, text_format("SELECT 1 FROM %s.sqlite_master LIMIT 1", name), NO_VALUES)
            .integer;
    int64_t application = read_pragma(db, name, "application_id");
    int64_t version = read_pragma(db, name, "user_version");
    if (version > SCHEMA_FORMAT && (application == APPLICATION_ID || !application))
        db_fail(db, SQLITE_FORMAT,
                text_format("it has format %lld, from a newer nvcc-trace; this one knows format %d",
                            (long long)version, SCHEMA_FORMAT));
    else if (has_tables && (application != APPLICATION_ID || version < 1))
        db_fail(db, SQLITE_FORMAT, "it is another program's database");
    return has_tables && !db->error ? (int)version : 0;
}

void schema_create(struct db *db)
{
    db_run(db, "BEGIN IMMEDIATE");
    if (!schema_format(db, "main"))
        db_run(db, sql_schema);
    db_run(db, "COMMIT");
}

void schema_set_format(struct db *db, int format)
{
    db_run(db, text_format("PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID,
                           format));
}

/* The name and the statement of each object of this type in a new database. */
static struct table *objects_of_type(struct db *db, const char *type)
{
    struct db *model = db_open(":memory:", SQLITE_OPEN_READWRITE, 0);
    db_run(model, sql_schema);
    struct table *objects =
        db_query(model, "SELECT name, sql FROM sqlite_master WHERE type = :type",
                 VALUES(named("type", as_text(type))));
    if (model->error)
        db_fail(db, model->error_code, model->error);
    db_close(model);
    return objects;
}

void schema_complete(struct db *db, const char *type)
{
    struct table *objects = objects_of_type(db, type);
    FOR_EACH_ROW (row, objects)
        if (!db_value(db, "SELECT 1 FROM sqlite_master WHERE name = :name",
                      VALUES(named("name", *table_cell(objects, row, "name"))))
                 .integer)
            db_run(db, table_text(objects, row, "sql"));
}

static const char *columns_of(struct db *db, const char *table)
{
    return db_value(db, "SELECT group_concat(name) FROM pragma_table_info(:table)",
                    VALUES(named("table", as_text(table))))
        .text;
}

bool schema_is_whole(struct db *db)
{
    struct db *model = db_open(":memory:", SQLITE_OPEN_READWRITE, 0);
    db_run(model, sql_schema);
    struct table *tables = objects_of_type(db, "table");
    bool is_whole = true;
    FOR_EACH_ROW (row, tables) {
        const char *name = table_text(tables, row, "name");
        is_whole = is_whole && text_equal(columns_of(db, name), columns_of(model, name));
    }
    db_close(model);
    return is_whole;
}
