/* Tells whether a compiler cache served a call. A hit needs evidence, as a miss does. */
#pragma once

#include "record/events.h"
#include "record/observed.h"
#include "store/record.h"

/* To be called before the compiler starts. Only sccache is asked, and only for a CUDA source, on
 * which even a hit spends far longer than the question takes. */
struct cache_counts cache_ask_counts(const struct invocation *call);
/* Sets the record's `cache` to "hit", "miss" or "unknown", if there was one. The record must have
 * its steps and totals. */
void cache_judge(struct record *record, const struct invocation *call,
                 const struct process_list *processes, struct cache_counts before);

/* Whether the steps that compile were seen to run. */
bool cache_saw_compile(const struct record *record, const struct command *command);
