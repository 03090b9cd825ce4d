/* Saves what a damaged database still holds. */
#pragma once

#include "store/db.h"

struct salvage {
    struct db *db;      /* temporary and sound; it has an error if nothing could be read */
    int64_t lost_calls; /* of which only a part was left */
};

/* Every call of the file that can still be read whole. The file stays as it is. */
struct salvage salvage_read(const char *path);
