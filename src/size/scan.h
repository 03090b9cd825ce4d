/* Fills an inventory from files: objects, libraries, programs, fatbins, cubins and PTX, also in
 * archives, wheels and folders. They come from anywhere, so the work that they can cause is capped.
 */
#pragma once

#include "base/hash.h"
#include "base/list.h"
#include "size/inventory.h"
#include "size/workers.h"

/* `share` is how much of all the bytes has been read, from 0 to 1. */
typedef void scan_progress(const char *file, double share);

/* Each returns why a file cannot be read, or NULL. `progress` may be NULL. */
const char *scan_files(struct inventory *inventory, const struct strings *paths,
                       scan_progress *progress);
const char *scan_bytes(struct inventory *inventory, const char *name, struct bytes image);
