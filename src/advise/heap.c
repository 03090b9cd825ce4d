#include "advise/heap.h"

void heap_push(struct heap *heap, double key, size_t index)
{
    size_t at = heap->count;
    LIST_ADD(heap)->key = key;
    for (; at && heap->items[(at - 1) / 2].key > key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = (struct heap_entry){key, index};
}

struct heap_entry heap_pop(struct heap *heap)
{
    struct heap_entry first = heap->items[0], last = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1].key < heap->items[child].key;
        if (heap->items[child].key >= last.key)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
    return first;
}
