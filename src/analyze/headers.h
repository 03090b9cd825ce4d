/* What each header brings into a compile, from the recorded line markers. */
#pragma once

#include "base/document.h"
#include "store/db.h"

struct inclusion {
    const char *path;
    int included_by; /* an earlier index; UNKNOWN for the source */
    double own_bytes;
    double bytes;   /* with all that it was the first to include */
    bool is_system; /* the toolkit's or the host compiler's */
};

struct include_tree {
    LIST_OF(struct inclusion);
};

/* `cuda_headers` is the toolkit's include folder, or NULL. */
bool headers_is_system(const char *path, const char *cuda_headers);
struct include_tree headers_tree(struct db *db, int64_t header_set, const char *cuda_headers);
/* Whether a project could change this inclusion: one of its own files makes it. */
bool headers_is_chosen(const struct include_tree *tree, const struct inclusion *header);
/* As an #include would name a system header, else its path for people. */
const char *headers_name(const struct inclusion *header);
/* "main.cu > common.h" */
const char *headers_chain(const struct include_tree *tree, const struct inclusion *header);
/* Ranks the headers of a scope. `limit` may be UNKNOWN. */
void headers_report(struct document *document, struct db *db, int64_t limit);
