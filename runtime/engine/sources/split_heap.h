/* Splits in order of a rank, the lowest first. A zeroed heap is empty and ready. */
#pragma once

#include "runtime/engine/sources/split.h"

typedef struct df_ranked_split {
    df_split *split;
    int64_t rank;
    uint64_t turn; /* Among equal ranks. After that, the split with the lower number is first. */
} df_ranked_split;

typedef struct df_split_heap {
    df_buffer items;
} df_split_heap;

/* NULL if there is none. */
static inline const df_ranked_split *df_split_heap_first(const df_split_heap *heap) {
    return heap->items.size ? (const df_ranked_split *)heap->items.data : NULL;
}

void df_split_heap_add(df_split_heap *heap, df_ranked_split added);
df_split *df_split_heap_take_first(df_split_heap *heap);
