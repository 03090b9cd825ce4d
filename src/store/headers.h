/* Stores the lists of headers that compiles read. A build has hundreds of lists of a thousand
 * headers, but only some thousands of different rows, and an edit changes a few of those.
 *
 * So each row is stored once, under a small number that holds in this database alone, and a list is
 * two parts, each given as ranges of those numbers. Its shape has every header, with the project's
 * own left blank. Its own part has the source and what the shape left blank. */
#pragma once

#include "cuda/includes.h"
#include "store/db.h"

/* `key` names the list from now on. Nothing is done if there is one of that name. */
void header_lists_write(struct db *db, struct value key, const struct header_list *headers);

/* The rows that have been read so far. A zeroed one has none. */
struct header_rows {
    LIST_OF(struct header_row); /* by their numbers */
};

/* Fills `headers`, which may be used again. It is left empty if a part of the list is missing. */
void header_lists_read(struct db *db, struct header_rows *rows, uint64_t key,
                       struct header_list *headers);

/* Adds the lists of the attached database `other`. */
void header_lists_merge(struct db *db);
/* For what was saved from a damaged file: deletes each list that lacks a row. */
void header_lists_drop_incomplete(struct db *db);
