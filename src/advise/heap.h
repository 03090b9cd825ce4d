/* A priority queue of indexes, lowest key first. A zeroed heap is empty. */
#pragma once

#include "base/list.h"

struct heap_entry {
    double key;
    size_t index;
};

struct heap {
    LIST_OF(struct heap_entry);
};

void heap_push(struct heap *heap, double key, size_t index);
/* The heap must not be empty. */
struct heap_entry heap_pop(struct heap *heap);
