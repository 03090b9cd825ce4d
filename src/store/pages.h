/* Reads rows straight from the pages of an SQLite file. In a damaged file many sound pages are no
 * longer reached from their table, so SQLite itself cannot find them. Any bytes are safe input. */
#pragma once

#include "base/text.h"
#include "base/value.h"

/* Nothing in a page says whose it is. In a row that `has_rowid`, the first cell is that id. */
typedef void page_row_visit(void *context, struct values row, bool has_rowid);

/* The visitor may keep nothing of a row. */
void pages_read_rows(struct bytes file, page_row_visit *visit, void *context);
