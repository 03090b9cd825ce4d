/* The time and bytes of each template of kernels or device functions, and of each value of its
 * parameters. A plain function is a template of its own. */
#pragma once

#include "base/document.h"
#include "model/costs.h"

#define TEMPLATES_COLUMNS \
    "wall_s=time,share,cicc_s=cicc,ptxas_s=ptxas,host_s=host,code_bytes=code,instances,"
/* The grouping that a template must come from, if it is to be opened. */
#define TEMPLATES_IN_FULL GROUPED(BY_TEMPLATE, BY_FILE, BY_KERNEL)

/* `whole_s` is what the shares are of. */
struct table *templates_table(const struct largest_rows *rows, double whole_s);
/* The first of `rows` that have at least this much time, and always the very first. */
struct largest_rows templates_down_to(struct largest_rows rows, double least_s);
void templates_report(struct document *document, const struct scope *scope, enum measure sort,
                      int64_t limit);
/* Those that a user may mean by `name`, with or without their namespaces and "<...>". */
struct largest_rows templates_find(const struct rollup *all, const char *name);

/* Tells of the machine code in `files`, a rollup by file and kernel, that several of them make. */
void templates_tell_repeats(struct document *document, const struct rollup *files);
/* Opens a template, or an origin. */
void template_report(struct document *document, const struct rollup *template, int64_t limit);
