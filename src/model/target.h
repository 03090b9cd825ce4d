/* A source and its output, or a link, with the records that stand for it. */
#pragma once

#include "model/measurement.h"

struct target {
    const struct measurement *latest;   /* The newest attempt. */
    const struct measurement *made;     /* The newest that gave an output, or NULL. */
    const struct measurement *measured; /* The real compile whose time stands for it, or NULL. */
    bool is_current;                    /* That compile is what `made` is, or repeats. */
    bool is_outdated; /* The output on disk holds other code than `made` gave it. */
};

struct target_list {
    LIST_OF(struct target);
};

/* `previous` is the same target before this attempt. Without it, the records before it are asked.
 */
struct target target_after(const struct measurement *latest, const struct target *previous);
/* Whether the file now holds other code. Stripping it, or building the same code again, is no
 * change. */
bool output_was_replaced(const struct measurement *made);
/* The record that tells most about the output as it now is, or NULL. */
const struct measurement *target_product(const struct target *target);
/* The record whose time is shown for it: its real compile, else a failed one; may be NULL. */
const struct measurement *target_timed_record(const struct target *target);
/* Whether the time of its newest output is known, though a later attempt may have failed. */
bool target_was_measured(const struct target *target);
/* Whether the time of its newest attempt is known. */
bool target_is_measured(const struct target *target);
/* Why that time is not known, in a few words; NULL if it is. */
const char *target_why_unmeasured(const struct target *target);
