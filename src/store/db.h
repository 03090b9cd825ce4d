/* A thin layer over SQLite. The first error sticks: later calls do nothing, so that a caller
 * runs its statements and checks `error` once. Values reach SQL by binding alone, as :name. */
#pragma once

#include "base/hash.h"
#include "base/names.h"
#include "base/table.h"

#include <sqlite3.h>

struct db {
    sqlite3 *handle;
    const char *error;
    int error_code;  /* SQLite's primary one */
    bool is_checked; /* for damage, which need not be done again */
    struct {
        LIST_OF(struct prepared);
    } prepared;
    struct hash_map texts; /* Rows that are read into structs share their repeated texts. */
};

/* Ties a column or a parameter to the member of a struct. SQL's NULL is UNKNOWN in a number, 0 in
 * a hash, and false. A list of fields ends with a zeroed one. */
struct field {
    const char *name;
    size_t offset;
    enum {
        FIELD_TEXT,
        FIELD_INT,
        FIELD_COUNT,
        FIELD_HASH,
        FIELD_REAL,
        FIELD_BOOL,
        FIELD_ENUM
    } type;
    const struct names *names; /* of an enum, which its column holds by name */
};

// clang-format off
#define FIELD_AS(type, member, name)                                                 \
    {name, offsetof(type, member), _Generic(((type *)0)->member,                     \
        const char *: FIELD_TEXT, int: FIELD_INT, int64_t: FIELD_COUNT,              \
        uint64_t: FIELD_HASH, double: FIELD_REAL, bool: FIELD_BOOL), NULL}
#define FIELD_NAMED(type, member, name, names) {name, offsetof(type, member), FIELD_ENUM, &(names)}
// clang-format on
#define FIELD(type, member) FIELD_AS(type, member, #member)

struct cursor {
    struct db *db;
    sqlite3_stmt *statement;
    const struct field *const *fields; /* one for each column */
};

/* Never NULL. `flags` are SQLite's. */
struct db *db_open(const char *path, int flags, int wait_ms);
/* Rolls back what was not committed. */
void db_close(struct db *db);
void db_fail(struct db *db, int code, const char *message);
void db_forget_error(struct db *db);

/* Runs every statement of `sql`. Returns the rows of the last one that has columns; never NULL. */
struct table *db_query(struct db *db, const char *sql, struct values parameters);
/* The first cell of the result, or NULL's value. */
struct value db_value(struct db *db, const char *sql, struct values parameters);
/* Runs one statement, which is prepared only once for each `sql` pointer. */
void db_repeat(struct db *db, const char *sql, struct values parameters);
/* The same, with a table of one row for each of its results. Whatever `visit` allocates is freed
 * after each, so it must not grow a list or a buffer that outlives it. */
void db_each(struct db *db, const char *sql, struct values parameters,
             void (*visit)(const struct table *row, void *context), void *context);
/* Starts a query, each of whose columns has a field of its name. Read it to its end before the
 * same `sql` is used again. */
struct cursor db_select(struct db *db, const char *sql, const struct field *fields,
                        struct values parameters);
/* Sets the members of `row` from the next result. False after the last. */
bool db_next(struct cursor *cursor, void *row);
/* Reads the first result alone. False if there is none. */
bool db_select_one(struct db *db, const char *sql, const struct field *fields,
                   struct values parameters, void *row);
/* The first column of each result. */
struct strings db_texts(struct db *db, const char *sql, struct values parameters);
/* Appends all the results of a query to a list of structs. */
#define DB_READ_ALL(list, db, sql, fields, parameters)               \
    for (struct cursor all = db_select(db, sql, fields, parameters); \
         db_next(&all, LIST_ADD(list)) || ((list)->count--, false);) \
    continue
/* The members of `row` as named parameters, after those of `more`. */
struct values db_parameters(const struct field *fields, const void *row, struct values more);
/* Closes `db` and returns a copy, in a temporary file that only this connection can reach. */
struct db *db_copy(struct db *db);
void db_run(struct db *db, const char *sql);
