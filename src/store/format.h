/* Where the database is, and opening one in this release's format. */
#pragma once

#include "store/db.h"

/* Reports need NULLS LAST, which came with this release. Recording needs only 3.24's upsert. */
#define STORE_OLDEST_SQLITE "3.30.0"

/* NVCC_TRACE_DB or the default, as an absolute path. */
const char *store_default_path(void);
/* The user's private folder under `temporaries`. It may not exist. */
const char *store_private_folder(const char *temporaries);

enum store_use {
    STORE_SHARED, /* by many writers at once */
    STORE_SINGLE, /* written once, and small */
};

/* Creates the file and its tables where there are none. Fails on any other format. */
struct db *store_open_for_writing(const char *path, enum store_use use, int wait_ms);
/* Fails `db` if the SQLite that is loaded cannot run the reports. */
void store_check_library(struct db *db);
/* False if `schema` has no tables yet. Also fails `db` if they are of another format. */
bool store_check_format(struct db *db, const char *schema);
/* Gives an empty database its tables. */
void store_create_tables(struct db *db);
