#include "store/format.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "store/damage.h"
#include "store/places.h"
#include "store/schema.h"
#include "store/upgrade.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Reports need NULLS LAST, which came with this release. Recording needs only 3.24's upsert. */
#define STORE_OLDEST_SQLITE "3.30.0"

/* A file of this size is upgraded in about the time of a small compile. */
enum { QUICK_UPGRADE_BYTES = 8 << 20 };

/* Records from before there were seals count as the user's own only there. */
static bool is_usual_database(struct db *db)
{
    return file_same(sqlite3_db_filename(db->handle, "main"), store_usual_path());
}

/* WAL needs memory that all its users share, which machines and virtual machines do not. Clusters
 * have many file systems of their own, so one that is not known counts as a network's. */
static bool is_on_local_disk(const char *path)
{
    static const unsigned local[] = {
        0xef53,     /* ext2, ext3, ext4 */
        0x58465342, /* XFS */
        0x9123683e, /* Btrfs */
        0x2fc12fc1, /* ZFS */
        0xf2f52010, /* F2FS */
        0xca451a4e, /* bcachefs */
        0x01021994, /* tmpfs */
        0x858458f6, /* ramfs */
        0x794c7630, /* overlayfs */
    };
    struct statfs disk;
    if (statfs(path, &disk) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(local); i++)
        if ((unsigned)disk.f_type == local[i])
            return true;
    return false;
}

void store_check_library(struct db *db)
{
    if (db->error)
        return;
    const char *version = sqlite3_libversion();
    /* The JSON functions were optional until 3.38. */
    bool has_json = sqlite3_exec(db->handle, "SELECT json(1)", NULL, NULL, NULL) == SQLITE_OK;
    if (strverscmp(version, STORE_OLDEST_SQLITE) < 0 || !has_json)
        db_fail(
            db, SQLITE_MISUSE,
            text_format("reports need SQLite " STORE_OLDEST_SQLITE " or newer with its JSON "
                        "functions, and this is %s%s; upgrade it, or use the portable nvcc-trace",
                        version, has_json ? "" : " without them"));
}

/* SQLite does not wait for a lock while it changes the journal mode. */
static void use_wal(struct db *db, int wait_ms)
{
    double deadline = clock_monotonic() + wait_ms / 1000.0;
    while (!db->error) {
        db_run(db, "PRAGMA journal_mode = WAL");
        if (db->error_code != SQLITE_BUSY || clock_monotonic() > deadline)
            return;
        db_forget_error(db);
        clock_sleep_ms(2);
    }
}

/* WAL stays with a file. One that was moved to a network, or made on the server that exports it,
 * leaves WAL for good at the first write from another machine. */
static void choose_journal(struct db *db, bool is_local, bool is_new, int wait_ms)
{
    if (!is_local)
        db_run(db, "PRAGMA journal_mode = DELETE");
    else if (is_new)
        use_wal(db, wait_ms);
    /* With a rollback journal, this could leave the file damaged after a loss of power. */
    if (text_equal(db_value(db, "PRAGMA journal_mode", NO_VALUES).text, "wal"))
        db_run(db, "PRAGMA synchronous = NORMAL");
}

/* SQLite would make the file readable by everyone, and command lines can hold secrets. */
static int create_private(const char *path)
{
    if (file_exists(path))
        return 0;
    int fd =
        folder_create(path_folder(path)) ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (fd < 0)
        return errno;
    /* The umask may have taken the owner's own rights. */
    (void)fchmod(fd, 0600);
    return close(fd);
}

static int64_t log_size(const char *path)
{
    return file_size(text_format("%s-wal", path));
}

/* Rewriting a damaged file would lose what it still holds, so it is checked first. */
static void upgrade_in_place(struct db *db, const char *path, enum store_use use)
{
    if (use == STORE_CALL && file_size(path) + log_size(path) > QUICK_UPGRADE_BYTES)
        db_fail(db, SQLITE_BUSY, "it waits for a report to upgrade it");
    damage_check(db);
    upgrade_database(db, is_usual_database(db));
    /* Most of an old file was lists of headers. Without room for this, new records take their
     * pages. */
    if (use != STORE_CALL && !db->error &&
        2 * db_value(db, "PRAGMA freelist_count", NO_VALUES).integer >
            db_value(db, "PRAGMA page_count", NO_VALUES).integer)
        sqlite3_exec(db->handle, "VACUUM", NULL, NULL, NULL);
}

struct db *store_open_for_writing(const char *path, enum store_use use, int wait_ms)
{
    int error = create_private(path);
    /* Opening a pipe or a device could wait for ever. */
    bool is_file = file_size(path) >= 0;
    struct db *db = db_open(is_file ? path : ":memory:", SQLITE_OPEN_READWRITE, wait_ms);
    if (!is_file)
        db_fail(db, SQLITE_CANTOPEN,
                error > 0 ? text_copy(strerror(error)) : "it is not a regular file");
    if (use == STORE_SINGLE)
        db_run(db, "PRAGMA page_size = 1024; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    int format = schema_format(db, "main");
    if (use != STORE_SINGLE)
        choose_journal(db, is_on_local_disk(path), !format, wait_ms);
    if (!format)
        schema_create(db);
    /* Another release may have created the tables since the first look. */
    if (format != SCHEMA_FORMAT && schema_format(db, "main") != SCHEMA_FORMAT)
        upgrade_in_place(db, path, use);
    if (format != SCHEMA_FORMAT && use != STORE_SINGLE)
        damage_note_home(db);
    if (use == STORE_SHARED)
        damage_check_copy(db);
    return db;
}

/* SQLite cannot read a WAL database in a read-only folder unless told that it will not change. */
static const char *unchanging(const char *path)
{
    struct buffer uri = {0};
    for (const char *c = path; *c; c++)
        buffer_format(&uri, isalnum((unsigned char)*c) ? "%c" : "%%%02x", (unsigned char)*c);
    return text_format("file:%s?immutable=1", buffer_text(&uri));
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

bool store_is_database(const char *path)
{
    static const char start[] = "SQLite format 3";
    return text_equal(file_read(path, sizeof start).data, start);
}

bool store_is_writable(const char *path)
{
    return access(path, W_OK) == 0 && access(path_folder(path), W_OK) == 0;
}

struct db *store_open_unchanging(const char *path)
{
    return db_open(log_size(path) > 0 ? path : unchanging(path), SQLITE_OPEN_READONLY,
                   STORE_READER_WAIT_MS);
}

struct db *store_open_as_it_is(const char *path)
{
    /* The last writer to close a file moves the log into it, which a reader does not. */
    if (log_size(path) > 0)
        return db_open(path, SQLITE_OPEN_READONLY, STORE_READER_WAIT_MS);
    /* This also keeps SQLite from leaving files that the database's owner could not write. */
    if (!store_is_writable(path))
        return db_open(read_only(path), SQLITE_OPEN_READONLY, STORE_READER_WAIT_MS);
    /* Only a writer removes the empty log that opening the file makes. */
    struct db *db = db_open(path, SQLITE_OPEN_READWRITE, STORE_READER_WAIT_MS);
    schema_format(db, "main");
    if (log_size(path) > 0 ||
        (db->error_code != SQLITE_CANTOPEN && db->error_code != SQLITE_READONLY &&
         db->error_code != SQLITE_IOERR && db->error_code != SQLITE_FULL))
        return db;
    db_close(db);
    return db_open(unchanging(path), SQLITE_OPEN_READONLY, 0);
}

struct db *store_upgraded_copy(struct db *db)
{
    if (db->error)
        return db;
    bool is_own = is_usual_database(db);
    struct db *copy = db_copy(db);
    schema_create(copy);
    upgrade_database(copy, is_own);
    return copy;
}
