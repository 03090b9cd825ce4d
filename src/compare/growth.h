/* Names the template, function or architecture behind a change in size or time. */
#pragma once

#include "compare/pair.h"
#include "model/rollup.h"

struct family_change {
    const char *name, *shown;
    int64_t before_instances, after_instances;
    int64_t before_bytes, after_bytes; /* of machine code, or of PTX where there is none */
};

struct family_changes {
    LIST_OF(struct family_change); /* the largest growth first */
};

/* Over the pairs that have the same architectures on both sides, by template or by origin. */
struct family_changes growth_of_families(const struct pair_list *pairs, enum dimension dimension);
/* "sgemm<...> grew by 2 MiB of code and 4 instantiations" */
const char *growth_describe(const struct family_change *change);
/* Why the output of `pair` is larger: "sm_90 is new, with 2 MiB". May be NULL. */
const char *growth_of_output(const struct pair *pair, const struct pair_list *all,
                             const struct scope *after);
