/* Runs every rule, and lists what they found. */
#pragma once

#include "base/table.h"
#include "findings/finding.h"

/* With those that `inquiry` holds already. The worst come first. */
struct finding_list findings_collect(struct inquiry inquiry);
/* How many are of this severity or worse. */
size_t findings_count(const struct finding_list *findings, enum severity least);
/* "1 error, 2 notes", or "no findings". */
const char *findings_tally(const struct finding_list *findings);
/* In the columns that a document's findings have. */
struct table *findings_table(const struct finding_list *findings);
