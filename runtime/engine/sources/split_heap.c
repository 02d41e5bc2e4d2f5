#include "runtime/engine/sources/split_heap.h"

static size_t count_of(const df_split_heap *heap) { return heap->items.size / sizeof(df_ranked_split); }

static bool goes_before(df_ranked_split one, df_ranked_split other) {
    if (one.rank != other.rank) return one.rank < other.rank;
    if (one.turn != other.turn) return one.turn < other.turn;
    return one.split->name->id < other.split->name->id;
}

static void sift_up(df_ranked_split *items, size_t at, df_ranked_split item) {
    for (; at > 0 && goes_before(item, items[(at - 1) / 2]); at = (at - 1) / 2) items[at] = items[(at - 1) / 2];
    items[at] = item;
}

void df_split_heap_add(df_split_heap *heap, df_ranked_split added) {
    df_buffer_extend(&heap->items, sizeof added);
    sift_up((df_ranked_split *)heap->items.data, count_of(heap) - 1, added);
}

/* The gap sinks to the bottom, where the last item fills it. */
df_split *df_split_heap_take_first(df_split_heap *heap) {
    df_ranked_split *items = (df_ranked_split *)heap->items.data, first = items[0];
    heap->items.size -= sizeof first;
    size_t count = count_of(heap), at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && goes_before(items[child + 1], items[child]);
        items[at] = items[child];
    }
    sift_up(items, at, items[count]);
    return first.split;
}
