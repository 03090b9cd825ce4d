/* What is stored more than once, and what packing the device code or dropping an architecture would
 * save, at what price. */
#pragma once

#include "base/table.h"
#include "size/gpus.h"
#include "size/inventory.h"

/* Finds the code and data that is stored more than once. A function is a copy if its name, its
 * architecture and its instructions are equal. A variable is one whatever the architecture. */

struct duplicates {
    struct table *table;  /* one row for each name, with the most waste first */
    int64_t wasted_bytes; /* what all copies but one take, as shipped */
    int64_t wasted_data_bytes;
};

struct duplicates duplicates_find(const struct inventory *inventory);

struct saving {
    bool drops; /* an architecture; otherwise it compresses */
    const char *subject, *flags, *price;
    int64_t bytes;
    bool is_exact;
    double cpu_s;
};

struct savings {
    LIST_OF(struct saving);
};

struct table *savings_table(const struct savings *savings, const struct inventory *inventory);
/* The modes of compression that would save something, and then each architecture, largest first. */
struct savings savings_list(const struct inventory *inventory, const struct gpu_coverage *coverage);
/* What some GPUs lose or gain from `before` to `after`, in words; NULL if none does. */
const char *savings_effect_on_gpus(const struct gpu_list *before, const struct gpu_list *after);
