/* Tells whether a database is sound.
 *
 * SQLite keeps a file sound where it lies, but a copy that was taken during a write is a mix of
 * old and new pages. So a database notes the file that it was last known to be sound in, its home.
 * A copy is another file, and is checked before it is believed. */
#pragma once

#include "store/db.h"

/* Reads all of `db`, which may be of any format, and fails it if it is damaged. */
void damage_check(struct db *db);
/* The same, unless `db` is open on its home. */
void damage_check_copy(struct db *db);
/* Makes the file of `db`, which must be sound, its home. */
void damage_note_home(struct db *db);
