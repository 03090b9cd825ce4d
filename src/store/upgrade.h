/* Brings a database of an earlier format to this release's. */
#pragma once

#include "store/db.h"

/* One transaction, so a kill or a full disk leaves the old format whole. With `is_own`, its calls
 * are sealed as this user's. */
void upgrade_database(struct db *db, bool is_own);
/* False if a table of that format is missing, or has lost or gained a column. */
bool upgrade_is_possible(struct db *db, int format);
