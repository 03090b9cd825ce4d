/* Opens a database for a command that reads it. */
#pragma once

#include "store/db.h"

enum { STORE_READER_WAIT_MS = 5000 };

/* With the records that wait in spools, and the functions of functions.h. Where the file is
 * missing or cannot be written, the result is a temporary copy that holds them too. */
struct db *store_open_for_reading(const char *path);
/* What ATTACH needs to read the file, even in a read-only folder. */
const char *store_name_for_attaching(const char *path);
/* `db->error` with the file's name and what to do about it. */
const char *store_explain_error(const struct db *db, const char *path);
