/* Writes what many calls share: long texts, and sets of rows. Each is stored once. The functions
 * return its key, which is NULL for no text and for an empty set. */
#pragma once

#include "store/db.h"
#include "store/record.h"

enum set_kind { SET_FLAG, SET_COMPONENT, SET_INPUT, SET_KERNEL, SET_SIZE, SET_FUNCTION, SET_CLUE };

struct value sets_write_text(struct db *db, const char *text);
struct value sets_write(struct db *db, enum set_kind kind, const void *items, size_t count);
#define SETS_WRITE(db, kind, list) sets_write(db, kind, (list)->items, (list)->count)
/* Leaves out the flags that name a call's own files. */
struct value sets_write_flags(struct db *db, const struct flag_list *flags);
struct value sets_write_headers(struct db *db, const struct header_list *headers);

/* For what was saved from a damaged file of format 1 or 2, which held headers as a set. */
void sets_drop_incomplete_headers(struct db *db, int format);

/* For what was saved from a damaged file: deletes each set that lacks a row or a text. */
void sets_drop_incomplete(struct db *db);
