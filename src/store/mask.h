/* Keeps the secrets of recorded command lines out of what is read or passed on. */
#pragma once

#include "store/db.h"

enum masking { MASK_FLAGS, MASK_ALL, MASK_NOTHING };

/* From here on, queries of the private tables give masked text. The file is not changed. */
void mask_in_connection(struct db *db, enum masking masking);
/* Rewrites the rows themselves. Until a VACUUM, free pages still hold the secrets. */
void mask_for_good(struct db *db);
