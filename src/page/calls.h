/* The calls of a build with their units, steps, flags and kernels, as the page's packed tables.
 * Rows refer to each other by position, which is shorter than a key. */
#pragma once

#include "export/export.h"

/* The page tells the kernels of so many of the slowest CUDA files apart. */
enum { FILES_WITH_CHARGES = 1000 };

/* `out` must know its position. Charges, flags and kernels fill what room the rest leaves of
 * `most_bytes`, those of the slowest files first. Returns the profiles, which the calls refer to.
 */
struct table *calls_write(const struct export_source *source, size_t most_bytes, FILE *out);
