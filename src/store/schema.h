/* The tables of schema.sql, and how to tell that a database has them. */
#pragma once

#include "store/db.h"

/* As schema.sql sets it. */
enum { SCHEMA_FORMAT = 3 };

/* The format of the attached database `name`, or 0 if it has no tables yet. A newer format, or
 * another program's database, gives 0 and fails `db`. */
int schema_format(struct db *db, const char *name);
/* Gives an empty database its tables, and leaves any other alone. */
void schema_create(struct db *db);
/* Marks `db` as ours, and of this format. */
void schema_set_format(struct db *db, int format);
/* Creates each object of this type ("table", "index" or "view") that `db` lacks. */
void schema_complete(struct db *db, const char *type);
/* False if a table of this release's format lacks a column or has one more. */
bool schema_is_whole(struct db *db);
