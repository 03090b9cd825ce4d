/* One file's steps, flags and history. */
#pragma once

#include "base/document.h"
#include "store/db.h"

/* The distinct sources in scope, or the outputs where there is no source. */
struct strings file_candidates(struct db *db);
/* For the newest target in scope, which must not be empty. `history` may be UNKNOWN for all. */
void file_report(struct document *document, struct db *db, int64_t history);
