/* A query's rows in a few bytes each, so that the page of a large build stays small.
 *
 *   {"keys": [...], "cells": "...", "texts": [[...], ...], "cut": false}
 *
 * `cells` has one integer for each cell, row by row: a sign bit under the magnitude, in base 64
 * digits of five bits and a "more" bit, lowest first. Minus zero is NULL. A text is its position in
 * its column's list of `texts`. The first column holds the step from the row before. data.js reads
 * it. */
#pragma once

#include "store/db.h"

#include <stdio.h>

/* Each column has either integers or texts, and the first has integers alone. The rows after the
 * first `most_bytes` are left out, and `cut` says so. */
void packed_write(struct db *db, const char *sql, size_t most_bytes, FILE *out);
