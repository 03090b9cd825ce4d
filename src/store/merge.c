#include "store/merge.h"

#include "store/format.h"
#include "store/merge.sql.h"

void store_merge(struct db *db, const char *path)
{
    db_query(db, "ATTACH ?1 AS other", VALUES(as_text(path)));
    if (db->error)
        return;
    if (store_check_format(db, "other"))
        db_run(db, sql_merge);
    /* These two must run after an error as well. */
    sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    sqlite3_exec(db->handle, "DETACH other", NULL, NULL, NULL);
}
