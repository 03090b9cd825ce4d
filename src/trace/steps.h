/* Picks a call's steps from its processes, and gives each to the unit that it worked for. */
#pragma once

#include "store/record.h"
#include "trace/child.h"
#include "trace/events.h"

/* `record` must have its units. The first of `processes` is the compiler itself. */
void steps_collect(struct record *record, const struct process_list *processes,
                   const struct child *child);
/* The first step of this phase, or NULL. */
const struct step *steps_find(const struct record *record, enum phase phase);
