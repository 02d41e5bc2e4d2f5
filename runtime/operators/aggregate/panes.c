#include "runtime/operators/aggregate/panes.h"

#include <dflow/hash.h>

typedef struct pane_entry {
    uint64_t hash;
    df_pane *pane;
} pane_entry;

static uint64_t hash_range(df_range range) {
    return df_hash_combine(df_hash_int(range.first), df_hash_int(range.last));
}

static bool has_range(const void *entry, const void *key) {
    const df_range *range = &((const pane_entry *)entry)->pane->range, *wanted = key;
    return range->first == wanted->first && range->last == wanted->last;
}

static pane_entry *find_entry(const df_panes *panes, df_range range) {
    return df_table_find(&panes->by_range, sizeof(pane_entry), hash_range(range), has_range, &range);
}

static df_pane **heap_of(const df_panes *panes) { return (df_pane **)panes->heap.data; }

size_t df_panes_count(const df_panes *panes) { return panes->by_range.count; }

df_pane *df_panes_get(const df_panes *panes, size_t index) { return heap_of(panes)[index]; }

static bool comes_before(const df_pane *pane, const df_pane *other) {
    if (pane->range.first != other->range.first) return pane->range.first < other->range.first;
    return pane->range.last < other->range.last;
}

static void heap_push(df_panes *panes, df_pane *pane) {
    size_t at = panes->heap.size / sizeof(df_pane *);
    df_buffer_extend(&panes->heap, sizeof(df_pane *));
    df_pane **heap = heap_of(panes);
    for (; at > 0 && comes_before(pane, heap[(at - 1) / 2]); at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = pane;
}

static df_pane *heap_pop(df_panes *panes) {
    df_pane **heap = heap_of(panes), *top = heap[0];
    size_t count = (panes->heap.size -= sizeof(df_pane *)) / sizeof(df_pane *), at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && comes_before(heap[child + 1], heap[child])) child++;
        if (!comes_before(heap[child], heap[count])) break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return top;
}

static df_pane *add_pane(df_panes *panes, df_range range) {
    df_pane *pane = panes->spares ? panes->spares : df_allocate(sizeof *pane);
    panes->spares = pane->next_spare;
    pane->range = range;
    pane_entry *entry = df_table_add(&panes->by_range, sizeof *entry, hash_range(range));
    entry->pane = pane;
    heap_push(panes, pane);
    return pane;
}

df_pane *df_panes_find_or_add(df_panes *panes, df_range range) {
    pane_entry *entry = find_entry(panes, range);
    return *df_panes_recent(panes, range) = entry ? entry->pane : add_pane(panes, range);
}

df_pane *df_panes_take_earliest(df_panes *panes) {
    df_pane *pane = heap_pop(panes), **recent = df_panes_recent(panes, pane->range);
    df_table_remove(&panes->by_range, sizeof(pane_entry), find_entry(panes, pane->range));
    if (*recent == pane) *recent = NULL;
    return pane;
}

void df_panes_recycle(df_panes *panes, df_pane *pane) {
    df_table_clear(&pane->groups);
    pane->next_spare = panes->spares;
    panes->spares = pane;
}

static void free_pane(df_pane *pane) {
    df_table_free(&pane->groups);
    df_free(pane);
}

void df_panes_free(df_panes *panes) {
    for (size_t i = 0; i < df_panes_count(panes); i++) free_pane(df_panes_get(panes, i));
    for (df_pane *pane = panes->spares, *next; pane; pane = next) {
        next = pane->next_spare;
        free_pane(pane);
    }
    df_table_free(&panes->by_range);
    df_buffer_free(&panes->heap);
}

bool df_window_is_closed(const df_aggregate_plan *plan, int64_t window, int64_t watermark) {
    return plan->windows.size ? df_window_closes_at(plan->windows, window) <= watermark : watermark == DF_END_OF_TIME;
}

void df_prefetch_groups(const df_aggregator *aggregator, void *rows, size_t row_size, size_t count) {
    const char *likely[DF_QUEUED_ROWS];
    for (size_t i = 0; i < count; i++) {
        df_group_address *address = (void *)((char *)rows + i * row_size);
        const df_table *groups = &address->pane->groups;
        address->likely = df_table_likely(groups, address->hash);
        likely[i] = address->likely ? df_table_entry(groups, aggregator->group_size, address->likely - 1) : NULL;
        if (!likely[i]) continue;
        __builtin_prefetch(likely[i]);
        __builtin_prefetch(likely[i] + aggregator->group_size - 1);
    }
    for (size_t i = 0; aggregator->key_text_offset && i < count; i++) {
        if (!likely[i]) continue;
        const df_str *text = (const void *)(likely[i] + aggregator->key_text_offset);
        if (!text->data) continue; /* That of an absent optional. */
        __builtin_prefetch(text->data);
        __builtin_prefetch(text->data + text->size);
    }
}
