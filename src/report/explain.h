/* Why a build, a file or a link is slow, from its record alone. Each `limit` is for every list, and
 * may be UNKNOWN. */
#pragma once

#include "base/document.h"
#include "model/scope.h"

/* A whole build on one screen: what its time went to, below the level of files. */
void explain_build(struct document *document, const struct scope *scope, int64_t limit);
/* The first sentence for a compile or a link. One of the next two follows it. */
void explain_lead(struct document *document, const struct measurement *unit);
/* `knows_calls` says that the document already has the calls behind its kernels. */
void explain_compile(struct document *document, const struct measurement *unit, int64_t limit,
                     bool knows_calls);
void explain_link(struct document *document, const struct measurement *link, int64_t limit);
