#include "store/format.h"
#include "tests/unit/check.h"

#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { EXT4 = 0xef53, NFS = 0x6969, UNHEARD_OF = 0x12345678 };

static long pretended_type;

/* No test can mount a network file system, so this takes the place of libc's. */
int statfs(const char *file, struct statfs *buf)
{
    int result = (int)syscall(SYS_statfs, file, buf);
    if (pretended_type)
        buf->f_type = pretended_type;
    return result;
}

static const char *modes_on(long type, const char *path)
{
    pretended_type = type;
    struct db *db = store_open_for_writing(path, STORE_SHARED, 0);
    pretended_type = 0;
    const char *journal = db_value(db, "PRAGMA journal_mode", NO_VALUES).text;
    bool syncs_fully = db_value(db, "PRAGMA synchronous", NO_VALUES).integer >= 2;
    db_close(db);
    return db->error ? db->error : text_format("%s %s", journal, syncs_fully ? "full" : "normal");
}

TEST(only_a_file_system_known_to_be_local_gets_a_write_ahead_log)
{
    CHECK_TEXT(modes_on(EXT4, "local.db"), "wal normal");
    CHECK_TEXT(modes_on(NFS, "nfs.db"), "delete full");
    CHECK_TEXT(modes_on(UNHEARD_OF, "cluster.db"), "delete full");
}

TEST(a_database_made_on_a_file_server_leaves_its_log_once_a_client_writes)
{
    CHECK_TEXT(modes_on(EXT4, "home.db"), "wal normal");
    CHECK_TEXT(modes_on(NFS, "home.db"), "delete full");
    CHECK_TEXT(modes_on(EXT4, "home.db"), "delete full");
}

TEST(a_client_does_not_write_while_the_server_holds_the_log_open)
{
    pretended_type = EXT4;
    struct db *server = store_open_for_writing("busy.db", STORE_SHARED, 0);
    CHECK_TEXT(modes_on(NFS, "busy.db"), "database is locked");
    db_close(server);
}
