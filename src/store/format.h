/* Opens a database in the format of this release. */
#pragma once

#include "store/db.h"

enum { STORE_READER_WAIT_MS = 5000 };

enum store_use {
    STORE_SHARED, /* by many writers at once */
    STORE_CALL,   /* the same within a build, which must not wait for a large file's upgrade */
    STORE_SINGLE, /* written once, and small */
};

/* Creates the file and its tables where there are none, and upgrades those of an earlier format.
 * Fails on any other format. A copy is first checked for damage, except by a call, which has no
 * time for that. */
struct db *store_open_for_writing(const char *path, enum store_use use, int wait_ms);
/* Opens an existing file of any format, even in a read-only folder. Reading changes no byte. */
struct db *store_open_as_it_is(const char *path);
/* The same for a file that is damaged, with any log that lies beside it. */
struct db *store_open_unchanging(const char *path);
/* Closes `db` and returns a temporary copy in this release's format, or `db` if it has failed. */
struct db *store_upgraded_copy(struct db *db);
/* By its first bytes. Closing a file drops SQLite's locks on it, so it must not be an open one. */
bool store_is_database(const char *path);
/* The folder counts too, since SQLite keeps its journal there. */
bool store_is_writable(const char *path);
/* Fails `db` if the SQLite that is loaded cannot run the reports. */
void store_check_library(struct db *db);
