#include "store/mask.h"

#include "store/keys.h"
#include "store/mask.sql.h"

void mask_for_export(struct db *db, bool masks)
{
    db_run(db, "DELETE FROM home; DELETE FROM pruned");
    keys_add_functions(db);
    if (masks)
        db_run(db, sql_rewrite);
}
