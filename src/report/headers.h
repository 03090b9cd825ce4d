/* Ranks the headers of a scope: by the text that each brings into its compiles, and by what it
 * costs to touch each of the project's own. Each `limit` may be UNKNOWN. */
#pragma once

#include "base/document.h"
#include "model/costs.h"

void headers_report(struct document *document, const struct scope *scope, int64_t limit);

struct rebuilds {
    struct rollup *touches;   /* by header and folder: the compiles that read it */
    struct rollup *history;   /* by header and build: the compiles that followed its changes */
    struct hash_map borrowed; /* the rows of `touches` that are another project's headers */
};

struct rebuilds rebuilds_read(const struct scope *scope);
struct table *rebuilds_table(const struct rebuilds *rebuilds, int64_t limit);
/* "Touching common.h compiles 12 files again, for 3m 10s". There must be a header. */
const char *rebuilds_describe_first(const struct rebuilds *rebuilds);
void rebuilds_report(struct document *document, const struct scope *scope, bool by_history,
                     int64_t limit);
