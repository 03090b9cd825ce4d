/* The SQL functions that analyses use beside SQLite's own. */
#pragma once

#include "store/db.h"

void store_add_functions(struct db *db);
