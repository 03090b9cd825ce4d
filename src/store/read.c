#include "store/read.h"

#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "store/damage.h"
#include "store/functions.h"
#include "store/places.h"
#include "store/schema.h"
#include "store/spool.h"

enum { WRITE_WAIT_MS = 1000 };

static struct db *open_file(const char *path)
{
    struct db *db =
        file_size(path) > 0 ? store_open_as_it_is(path) : db_open("", SQLITE_OPEN_READWRITE, 0);
    if (file_exists(path) && file_size(path) < 0)
        db_fail(db, SQLITE_CANTOPEN, "it is not a regular file");
    damage_check_copy(db);
    return db;
}

static struct db *make_ready(struct db *db)
{
    /* Room for a tree of 10,000 files. Only what passes it goes to a temporary file. */
    db_run(db, "PRAGMA cache_size = -16000; PRAGMA temp.cache_size = -12000");
    store_check_library(db);
    if (!db->error)
        store_add_functions(db);
    return db;
}

/* Changes nothing on disk. What the file lacks is added to a copy. */
static struct db *open_unchanged(const char *path, bool must_copy)
{
    struct strings waiting = spool_list(path);
    struct db *db = open_file(path);
    if (schema_format(db, "main") != SCHEMA_FORMAT || waiting.count || must_copy) {
        db = store_upgraded_copy(db);
        spool_take_in(db, &waiting, false);
    }
    return make_ready(db);
}

struct db *store_open_for_reading(const char *path)
{
    struct strings waiting = spool_list(path);
    if (file_exists(path) ? !store_is_writable(path) || (!file_size(path) && !waiting.count)
                          : !waiting.count)
        return open_unchanged(path, false);
    struct db *db = store_open_for_writing(path, STORE_SHARED, WRITE_WAIT_MS);
    spool_take_in(db, &waiting, true);
    if (db->error) {
        db_close(db);
        return open_unchanged(path, false);
    }
    sqlite3_busy_timeout(db->handle, STORE_READER_WAIT_MS);
    return make_ready(db);
}

struct db *store_open_operand(const char *path)
{
    return open_unchanged(path, !store_is_writable(path));
}

const char *store_describe_error(const struct db *db, const char *path)
{
    if (db->error_code != SQLITE_CORRUPT)
        return db->error;
    return text_format(
        "it is damaged (%s), as a copy taken during a build can be. To save the records that are "
        "whole, run 'nvcc-trace merge --salvage --db saved.db %s', and put saved.db in its place",
        db->error, text_shell_word(path_shown(path)));
}

const char *store_explain_error(const struct db *db, const char *path)
{
    const char *advice = "";
    if (db->error_code == SQLITE_NOTADB && !file_same(path, store_default_path()))
        advice = "; name a database that nvcc-trace wrote";
    else if (db->error_code == SQLITE_NOTADB)
        advice = "; move it away, and the next command starts a new one";
    else if (db->error_code == SQLITE_FORMAT)
        advice = "; upgrade nvcc-trace, or name another file in NVCC_TRACE_DB";
    else if (db->error_code == SQLITE_BUSY)
        advice = "; try again when the program that holds it has finished";
    size_t waiting = spool_list(path).count;
    return text_format("cannot read %s: %s%s%s", path, store_describe_error(db, path), advice,
                       waiting ? text_format(" (%s set aside meanwhile)",
                                             quantity_of((long long)waiting, "record"))
                               : "");
}
