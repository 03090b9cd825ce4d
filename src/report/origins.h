/* Kernels by the project's own code that they were compiled for. */
#pragma once

#include "base/document.h"
#include "model/costs.h"

/* The grouping that an origin must come from, if it is to be opened. */
#define ORIGINS_IN_FULL GROUPED(BY_ORIGIN, BY_FILE, BY_KERNEL)
#define ORIGINS_COLUMNS "wall_s=about,share,code_bytes=code,kernels,_origin,_place=at"

const char *origins_name(const struct rollup *origin);
/* Its file and line, or NULL if the source is not at hand. */
const char *origins_place(const struct rollup *origin);
/* `whole_s` is what the shares are of. */
struct table *origins_table(const struct largest_rows *rows, double whole_s);
/* Names the costliest of `all` in a sentence, and adds the table. */
void origins_report(struct document *document, struct rollup *all, double whole_s, int64_t limit);
/* The kernels that reading `header` may be the cause of. `includers` are all that read it. */
void origins_of_header(struct document *document, const struct scope *scope, const char *header,
                       const struct measurement_list *includers);
