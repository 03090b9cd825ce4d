/* What packing the device code, or dropping an architecture, would save, and at what price. */
#pragma once

#include "base/table.h"
#include "size/gpus.h"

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
