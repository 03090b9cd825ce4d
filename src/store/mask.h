/* Takes the secrets of recorded command lines out of a database that is to be passed on. */
#pragma once

#include "store/db.h"

/* Drops what holds only for this file, and with `masks` rewrites the rows that hold secrets. Until
 * a VACUUM, free pages still hold them. */
void mask_for_export(struct db *db, bool masks);
