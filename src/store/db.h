/* A thin layer over SQLite. The first error sticks: later calls do nothing, so that a caller
 * runs its statements and checks `error` once. Values reach SQL by binding alone, as ?1, ?2. */
#pragma once

#include "base/table.h"

#include <sqlite3.h>

struct db {
    sqlite3 *handle;
    const char *error;
    int error_code; /* SQLite's primary one */
    struct {
        LIST_OF(struct prepared);
    } prepared;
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
/* Closes `db` and returns a copy, in a temporary file that only this connection can reach. */
struct db *db_copy(struct db *db);
void db_run(struct db *db, const char *sql);
