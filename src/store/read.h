/* Opens a database for a command that reads it. The result is in this release's format, with the
 * records that wait in spools and the functions of functions.h. */
#pragma once

#include "store/format.h"

/* For the user's own database, which is upgraded and takes its spools in for good. Where the file
 * is missing or cannot be written, that is done to a temporary copy. */
struct db *store_open_for_reading(const char *path);
/* For a file that a command only looks at, such as a baseline. One that is of an earlier format, is
 * read-only or has spools is read through a temporary copy, and stays as it is. */
struct db *store_open_operand(const char *path);
/* `db->error`; for a damaged file, with the way to save what it holds. */
const char *store_describe_error(const struct db *db, const char *path);
/* The same with the file's name, and what to do about any other error. */
const char *store_explain_error(const struct db *db, const char *path);
