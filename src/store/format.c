#include "store/format.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "schema.sql.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

/* As schema.sql sets them. */
enum { APPLICATION_ID = 1314280530, FORMAT_VERSION = 1 };

const char *store_private_folder(const char *temporaries)
{
    return path_join(temporaries, text_format("nvcc-trace-%u", (unsigned)geteuid()));
}

static const char *state_folder(void)
{
    const char *state = text_from_env("XDG_STATE_HOME"), *home = text_from_env("HOME");
    if (text_starts(state, "/"))
        return path_join(state, "nvcc-trace");
    const struct passwd *user = home ? NULL : getpwuid(geteuid());
    home = user ? user->pw_dir : home;
    return path_join(home ? home : "/", ".local/state/nvcc-trace");
}

const char *store_default_path(void)
{
    const char *path = text_from_env("NVCC_TRACE_DB");
    return path_join(path_cwd(), path ? path : path_join(state_folder(), "trace.db"));
}

/* WAL needs memory that all its users share, which machines and virtual machines do not. */
static bool is_on_local_disk(const char *path)
{
    static const unsigned shared[] = {
        0x6969,     /* NFS */
        0x517b,     /* SMB */
        0xfe534d42, /* SMB2 */
        0xff534d42, /* CIFS */
        0x0bd00bd0, /* Lustre */
        0x47504653, /* GPFS */
        0x19830326, /* BeeGFS */
        0x00c36400, /* Ceph */
        0x5346414f, /* AFS */
        0x65735546, /* FUSE, with virtiofs */
        0x01021997, /* 9p */
    };
    struct statfs disk;
    if (statfs(path, &disk) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(shared); i++)
        if ((unsigned)disk.f_type == shared[i])
            return false;
    return true;
}

static int64_t read_pragma(struct db *db, const char *schema, const char *name)
{
    return db_value(db, text_format("PRAGMA %s.%s", schema, name), NO_VALUES).integer;
}

bool store_check_format(struct db *db, const char *schema)
{
    /* Read first: a writer may create the tables between two of these. */
    bool has_tables =
        db_value(db, text_format("SELECT 1 FROM %s.sqlite_master LIMIT 1", schema), NO_VALUES)
            .integer;
    int64_t application = read_pragma(db, schema, "application_id");
    int64_t version = read_pragma(db, schema, "user_version");
    if (!has_tables && version == 0)
        return false;
    if (version > FORMAT_VERSION && (application == APPLICATION_ID || !application))
        db_fail(db, SQLITE_FORMAT,
                text_format("it has format %lld, from a newer nvcc-trace; this one knows format %d",
                            (long long)version, FORMAT_VERSION));
    else if (has_tables && (application != APPLICATION_ID || version != FORMAT_VERSION))
        db_fail(db, SQLITE_FORMAT, "it is another program's database");
    return has_tables && !db->error;
}

void store_create_tables(struct db *db)
{
    db_run(db, "BEGIN IMMEDIATE");
    if (!store_check_format(db, "main"))
        db_run(db, sql_schema);
    db_run(db, "COMMIT");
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

/* SQLite would make the file readable by everyone, and command lines can hold secrets. */
static int create_private(const char *path)
{
    if (file_exists(path))
        return 0;
    int fd =
        folder_create(path_folder(path)) ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    return fd < 0 ? errno : close(fd);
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
    bool wal = use == STORE_SHARED && is_on_local_disk(path);
    if (use == STORE_SINGLE)
        db_run(db, "PRAGMA page_size = 1024; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    if (!store_check_format(db, "main")) {
        if (wal)
            use_wal(db, wait_ms);
        store_create_tables(db);
    }
    if (wal)
        db_run(db, "PRAGMA synchronous = NORMAL");
    return db;
}
