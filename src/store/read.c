#include "store/read.h"

#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "store/format.h"
#include "store/functions.h"
#include "store/spool.h"

#include <ctype.h>
#include <unistd.h>

enum { MERGE_WAIT_MS = 1000 };

static struct db *open_temporary(void)
{
    return db_open("", SQLITE_OPEN_READWRITE, 0);
}

/* SQLite cannot read a WAL database in a read-only folder unless told that it will not change. */
static const char *unchanging(const char *path)
{
    struct buffer uri = {0};
    for (const char *c = path; *c; c++)
        buffer_format(&uri, isalnum((unsigned char)*c) ? "%c" : "%%%02x", (unsigned char)*c);
    return text_format("file:%s?immutable=1", buffer_text(&uri));
}

static bool has_log(const char *path)
{
    return file_size(text_format("%s-wal", path)) > 0;
}

/* A file with a rollback journal can be read in any folder, and under its owner's locks. */
static const char *read_only(const char *path)
{
    enum { VERSION_OFFSET = 18, WAL_VERSION = 2 };
    struct bytes header = file_read(path, VERSION_OFFSET + 1);
    return header.size > VERSION_OFFSET && header.data[VERSION_OFFSET] == WAL_VERSION
               ? unchanging(path)
               : path;
}

const char *store_name_for_attaching(const char *path)
{
    bool is_writable = access(path, W_OK) == 0 && access(path_folder(path), W_OK) == 0;
    return is_writable || has_log(path) ? path : read_only(path);
}

static struct db *open_existing(const char *path)
{
    /* This also keeps SQLite from leaving files that the database's owner could not write. */
    if (access(path, W_OK) != 0 && !has_log(path))
        return db_open(read_only(path), SQLITE_OPEN_READONLY, STORE_READER_WAIT_MS);
    struct db *db = db_open(path, SQLITE_OPEN_READWRITE, STORE_READER_WAIT_MS);
    store_check_format(db, "main");
    if (has_log(path) || (db->error_code != SQLITE_CANTOPEN && db->error_code != SQLITE_READONLY &&
                          db->error_code != SQLITE_IOERR && db->error_code != SQLITE_FULL))
        return db;
    db_close(db);
    return db_open(unchanging(path), SQLITE_OPEN_READONLY, 0);
}

static bool take_in_for_good(const char *path, const struct strings *waiting)
{
    struct db *db = store_open_for_writing(path, STORE_SHARED, MERGE_WAIT_MS);
    spool_take_in(db, waiting, true);
    db_close(db);
    return !db->error;
}

struct db *store_open_for_reading(const char *path)
{
    struct strings waiting = spool_list(path);
    if (waiting.count && take_in_for_good(path, &waiting))
        waiting.count = 0;

    struct db *db = file_size(path) > 0 ? open_existing(path) : open_temporary();
    if (file_exists(path) && file_size(path) < 0)
        db_fail(db, SQLITE_CANTOPEN, "it is not a regular file");
    bool has_tables = store_check_format(db, "main");
    if (!db->error && (waiting.count || !has_tables)) {
        db = db_copy(db);
        store_create_tables(db);
        spool_take_in(db, &waiting, false);
    }
    /* Room for a tree of 10,000 files. Only what passes it goes to a temporary file. */
    db_run(db, "PRAGMA cache_size = -24000; PRAGMA temp.cache_size = -12000");
    store_check_library(db);
    if (!db->error)
        store_add_functions(db);
    return db;
}

const char *store_explain_error(const struct db *db, const char *path)
{
    const char *advice = "";
    if (db->error_code == SQLITE_NOTADB && !file_same(path, store_default_path()))
        advice = "; name a database that nvcc-trace wrote";
    else if (db->error_code == SQLITE_CORRUPT || db->error_code == SQLITE_NOTADB)
        advice = "; move it away, and the next command starts a new one";
    else if (db->error_code == SQLITE_FORMAT)
        advice = "; upgrade nvcc-trace, or name another file in NVCC_TRACE_DB";
    else if (db->error_code == SQLITE_BUSY)
        advice = "; try again when the program that holds it has finished";
    size_t waiting = spool_list(path).count;
    return text_format("cannot read %s: %s%s%s", path, db->error, advice,
                       waiting ? text_format(" (%s set aside meanwhile)",
                                             quantity_of((long long)waiting, "record"))
                               : "");
}
