#include "store/db.h"

#include "base/arena.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
    const struct field **fields;
};

void db_fail(struct db *db, int code, const char *message)
{
    if (db->error)
        return;
    db->error = text_lasting(message);
    db->error_code = code;
}

void db_forget_error(struct db *db)
{
    db->error = NULL;
    db->error_code = SQLITE_OK;
}

static bool check(struct db *db, int result)
{
    if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE)
        db_fail(db, result & 0xff, sqlite3_errmsg(db->handle));
    return !db->error;
}

struct db *db_open(const char *path, int flags, int wait_ms)
{
    struct db *db = arena_alloc(sizeof *db);
    if (check(db, sqlite3_open_v2(path, &db->handle, flags | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI,
                                  NULL)))
        sqlite3_busy_timeout(db->handle, wait_ms);
    return db;
}

void db_close(struct db *db)
{
    FOR_EACH (prepared, &db->prepared)
        sqlite3_finalize(prepared->statement);
    db->prepared.count = 0;
    sqlite3_close(db->handle);
    db->handle = NULL;
}

static struct value find_parameter(struct values parameters, const char *name)
{
    for (size_t at = 0; at < parameters.count; at++)
        if (text_equal(parameters.items[at].name, name + 1))
            return parameters.items[at];
    abort();
}

static void bind(sqlite3_stmt *statement, struct values parameters)
{
    for (int i = 0; i < sqlite3_bind_parameter_count(statement); i++) {
        struct value value =
            find_parameter(parameters, sqlite3_bind_parameter_name(statement, i + 1));
        if (value.type == VALUE_INTEGER)
            sqlite3_bind_int64(statement, i + 1, value.integer);
        else if (value.type == VALUE_REAL)
            sqlite3_bind_double(statement, i + 1, value.real);
        else if (value.type == VALUE_TEXT)
            sqlite3_bind_text(statement, i + 1, value.text, -1, SQLITE_STATIC);
        else
            sqlite3_bind_null(statement, i + 1);
    }
}

static struct value read_cell(sqlite3_stmt *statement, int column)
{
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return (struct value){0};
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT)
        return as_text(text_copy((const char *)sqlite3_column_text(statement, column)));
    return (struct value){.type = type == SQLITE_INTEGER ? VALUE_INTEGER : VALUE_REAL,
                          .integer = sqlite3_column_int64(statement, column),
                          .real = sqlite3_column_double(statement, column)};
}

static struct table *read_columns(sqlite3_stmt *statement)
{
    struct table *table = table_new("");
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        strings_add(&table->keys, text_copy(sqlite3_column_name(statement, i)));
    return table;
}

static bool read_row(struct db *db, sqlite3_stmt *statement, struct table *table)
{
    int result = sqlite3_step(statement);
    if (!check(db, result) || result != SQLITE_ROW)
        return false;
    table_add(table, NO_VALUES);
    for (size_t i = 0; i < table->keys.count; i++)
        table->rows.items[table->rows.count - 1][i] = read_cell(statement, (int)i);
    return true;
}

static struct table *read_rows(struct db *db, sqlite3_stmt *statement)
{
    struct table *table = read_columns(statement);
    while (read_row(db, statement, table))
        continue;
    return table;
}

struct table *db_query(struct db *db, const char *sql, struct values parameters)
{
    struct table *last = table_new("");
    sqlite3_stmt *statement;
    while (!db->error && check(db, sqlite3_prepare_v2(db->handle, sql, -1, &statement, &sql)) &&
           statement) {
        bind(statement, parameters);
        struct table *table = read_rows(db, statement);
        last = table->keys.count ? table : last;
        sqlite3_finalize(statement);
    }
    return db->error ? table_new("") : last;
}

struct value db_value(struct db *db, const char *sql, struct values parameters)
{
    struct table *table = db_query(db, sql, parameters);
    return table->rows.count ? table->rows.items[0][0] : (struct value){0};
}

/* NULL after an error. The address holds until the next call. */
static struct prepared *prepare_once(struct db *db, const char *sql, struct values parameters)
{
    struct prepared *found = NULL;
    FOR_EACH (prepared, &db->prepared)
        if (prepared->sql == sql)
            found = prepared;
    sqlite3_stmt *statement = NULL;
    if (db->error ||
        (!found && !check(db, sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL))))
        return NULL;
    if (!found) {
        ARENA_LASTING;
        found = LIST_ADD(&db->prepared);
        *found = (struct prepared){sql, statement, NULL};
    }
    sqlite3_reset(found->statement);
    bind(found->statement, parameters);
    return found;
}

static const struct field **match_columns(sqlite3_stmt *statement, const struct field *fields)
{
    ARENA_LASTING;
    int count = sqlite3_column_count(statement);
    const struct field **matched = arena_alloc((size_t)(count + 1) * sizeof(void *));
    for (int i = 0; i < count; i++)
        for (matched[i] = fields; !text_equal(matched[i]->name, sqlite3_column_name(statement, i));)
            if (!matched[i]++->name)
                abort();
    return matched;
}

struct cursor db_select(struct db *db, const char *sql, const struct field *fields,
                        struct values parameters)
{
    struct prepared *prepared = prepare_once(db, sql, parameters);
    if (!prepared)
        return (struct cursor){0};
    if (!prepared->fields)
        prepared->fields = match_columns(prepared->statement, fields);
    return (struct cursor){db, prepared->statement, prepared->fields};
}

static const char *shared_text(struct db *db, const char *text)
{
    uint64_t key = hash_text(0, text);
    const char *known = hash_map_find(&db->texts, key);
    if (known)
        return known;
    ARENA_LASTING;
    return hash_map_put(&db->texts, key, text_copy(text));
}

static void read_field(struct db *db, sqlite3_value *value, const struct field *field, void *member)
{
    bool is_null = sqlite3_value_type(value) == SQLITE_NULL;
    if (field->type == FIELD_TEXT)
        *(const char **)member =
            is_null ? NULL : shared_text(db, (const char *)sqlite3_value_text(value));
    else if (field->type == FIELD_INT)
        *(int *)member = is_null ? UNKNOWN : sqlite3_value_int(value);
    else if (field->type == FIELD_COUNT)
        *(int64_t *)member = is_null ? UNKNOWN : sqlite3_value_int64(value);
    else if (field->type == FIELD_HASH)
        *(uint64_t *)member = (uint64_t)sqlite3_value_int64(value);
    else if (field->type == FIELD_REAL)
        *(double *)member = is_null ? UNKNOWN : sqlite3_value_double(value);
    else if (field->type == FIELD_ENUM)
        *(int *)member = names_find(field->names, (const char *)sqlite3_value_text(value));
    else
        *(bool *)member = sqlite3_value_int(value);
}

bool db_next(struct cursor *cursor, void *row)
{
    int result = cursor->statement ? sqlite3_step(cursor->statement) : SQLITE_DONE;
    if (result != SQLITE_ROW) {
        if (cursor->statement)
            check(cursor->db, result);
        sqlite3_reset(cursor->statement);
        cursor->statement = NULL;
        return false;
    }
    for (int i = 0; cursor->fields[i]; i++)
        read_field(cursor->db, sqlite3_column_value(cursor->statement, i), cursor->fields[i],
                   (char *)row + cursor->fields[i]->offset);
    return true;
}

bool db_select_one(struct db *db, const char *sql, const struct field *fields,
                   struct values parameters, void *row)
{
    struct cursor cursor = db_select(db, sql, fields, parameters);
    bool found = db_next(&cursor, row);
    sqlite3_reset(cursor.statement);
    return found;
}

struct strings db_texts(struct db *db, const char *sql, struct values parameters)
{
    struct strings texts = {0};
    const struct table *table = db_query(db, sql, parameters);
    FOR_EACH (row, &table->rows)
        strings_add(&texts, (*row)->text);
    return texts;
}

static struct value value_of_field(const struct field *field, const void *member)
{
    switch (field->type) {
    case FIELD_TEXT:
        return as_text(*(const char *const *)member);
    case FIELD_INT:
        return as_count(*(const int *)member);
    case FIELD_COUNT:
        return as_count(*(const int64_t *)member);
    case FIELD_HASH:
        return as_hash(*(const uint64_t *)member);
    case FIELD_REAL:
        return as_real(*(const double *)member);
    case FIELD_ENUM:
        return as_text(names_at(field->names, *(const int *)member));
    default:
        return as_count(*(const bool *)member);
    }
}

struct values db_parameters(const struct field *fields, const void *row, struct values more)
{
    size_t count = more.count;
    for (const struct field *field = fields; field->name; field++)
        count++;
    struct value *items = arena_alloc(count * sizeof *items);
    for (size_t i = 0; i < more.count; i++)
        items[i] = more.items[i];
    for (size_t i = more.count; i < count; i++, fields++)
        items[i] = named(fields->name, value_of_field(fields, (const char *)row + fields->offset));
    return (struct values){items, count};
}

void db_repeat(struct db *db, const char *sql, struct values parameters)
{
    const struct prepared *prepared = prepare_once(db, sql, parameters);
    if (!prepared)
        return;
    sqlite3_stmt *statement = prepared->statement;
    check(db, sqlite3_step(statement));
    sqlite3_reset(statement);
}

void db_each(struct db *db, const char *sql, struct values parameters,
             void (*visit)(const struct table *row, void *context), void *context)
{
    const struct prepared *prepared = prepare_once(db, sql, parameters);
    if (!prepared)
        return;
    sqlite3_stmt *statement = prepared->statement;
    const struct table *columns = read_columns(statement);
    for (bool has_row = true; has_row;) {
        struct arena_mark mark = arena_mark();
        struct table row = {.keys = columns->keys};
        has_row = read_row(db, statement, &row);
        if (has_row)
            visit(&row, context);
        arena_release(mark);
    }
    sqlite3_reset(statement);
}

struct db *db_copy(struct db *db)
{
    struct db *copy = db_open("", SQLITE_OPEN_READWRITE, 0);
    sqlite3_backup *backup = sqlite3_backup_init(copy->handle, "main", db->handle, "main");
    int result = backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
    sqlite3_backup_finish(backup);
    if (result != SQLITE_DONE)
        db_fail(copy, result, sqlite3_errstr(result));
    copy->is_checked = db->is_checked;
    db_close(db);
    return copy;
}

void db_run(struct db *db, const char *sql)
{
    db_query(db, sql, NO_VALUES);
}
