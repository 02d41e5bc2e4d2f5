#include "runtime/operators/aggregate/sliding.h"

#include <string.h>

#include "runtime/operators/aggregate/partials.h"
#include "runtime/state/layout.h"

/* A key's entry is its group followed by this queue, whose items are a state and the last window that it counts in,
 * oldest first. Each of the first `front_count` items has had the front items after it merged in. The group's own
 * state is the merge of all the other items, the back. So the whole queue is the first item merged with that. */
typedef struct queue {
    char *items;
    uint32_t head, count, front_count, capacity;
} queue;

static size_t entry_size(const df_sliding *sliding) {
    return df_aligned_size(sliding->aggregator->group_size + sizeof(queue));
}
static size_t item_size(const df_sliding *sliding) {
    return df_aligned_size(sliding->aggregator->state_size + sizeof(int64_t));
}

static void *key_at(const df_sliding *sliding, size_t index) {
    return df_table_entry(&sliding->keys, entry_size(sliding), index);
}

static queue *queue_of(const df_sliding *sliding, void *group) {
    return (queue *)((char *)group + sliding->aggregator->group_size);
}

static char *item(const df_sliding *sliding, const queue *queue, size_t index) {
    return queue->items + (queue->head + index) * item_size(sliding);
}

static int64_t *last_window(const df_sliding *sliding, const queue *queue, size_t index) {
    return (int64_t *)item(sliding, queue, index + 1) - 1;
}

static bool merge(df_sliding *sliding, void *state, const void *other) {
    return sliding->aggregator->merge(sliding->context, sliding->arena, state, other);
}

static void make_room(const df_sliding *sliding, queue *queue) {
    size_t size = item_size(sliding);
    if (queue->head + queue->count < queue->capacity) return;
    if (queue->head > queue->count / 2) {
        memmove(queue->items, item(sliding, queue, 0), queue->count * size);
        queue->head = 0;
    } else {
        queue->capacity = queue->capacity ? 2 * queue->capacity : 2;
        queue->items = df_reallocate(queue->items, queue->capacity * size);
    }
}

/* Returns the new item, whose state is not set. */
static void *insert_item(const df_sliding *sliding, queue *queue, size_t index, int64_t last) {
    make_room(sliding, queue);
    char *inserted = item(sliding, queue, index);
    if (index < queue->count)
        memmove(inserted + item_size(sliding), inserted, (queue->count - index) * item_size(sliding));
    queue->count++;
    *last_window(sliding, queue, index) = last;
    return inserted;
}

/* Only rows that have missed some of their windows land here. */
static bool add_to_front(df_sliding *sliding, queue *queue, size_t index, int64_t last, const void *state) {
    if (*last_window(sliding, queue, index) != last) {
        void *inserted = insert_item(sliding, queue, index, last);
        df_copy_state(sliding->aggregator, sliding->arena, inserted, item(sliding, queue, index + 1));
        queue->front_count++;
    }
    for (size_t i = 0; i <= index; i++)
        if (!merge(sliding, item(sliding, queue, i), state)) return false;
    return true;
}

static bool add_to_back(df_sliding *sliding, void *group, size_t index, int64_t last, const void *state) {
    queue *queue = queue_of(sliding, group);
    void *back = df_group_state(sliding->aggregator, group);
    if (queue->count == queue->front_count)
        df_copy_state(sliding->aggregator, sliding->arena, back, state);
    else if (!merge(sliding, back, state))
        return false;
    if (index < queue->count && *last_window(sliding, queue, index) == last)
        return merge(sliding, item(sliding, queue, index), state);
    memcpy(insert_item(sliding, queue, index, last), state, sliding->aggregator->state_size);
    return true;
}

static bool add_state(df_sliding *sliding, void *group, int64_t last, const void *state) {
    queue *queue = queue_of(sliding, group);
    size_t index = queue->count;
    while (index > 0 && *last_window(sliding, queue, index - 1) >= last) index--;
    return index < queue->front_count ? add_to_front(sliding, queue, index, last, state)
                                      : add_to_back(sliding, group, index, last, state);
}

static void *find_or_add_key(df_sliding *sliding, const void *group) {
    uint64_t hash = df_entry_hash(group);
    void *entry = df_table_find(&sliding->keys, entry_size(sliding), hash, sliding->aggregator->same_key, group);
    if (entry) return entry;
    entry = memcpy(df_table_add(&sliding->keys, entry_size(sliding), hash), group, sliding->aggregator->group_size);
    *queue_of(sliding, entry) = (queue){0};
    return entry;
}

void df_sliding_begin(df_sliding *sliding, int64_t window) {
    sliding->window = window;
    sliding->next_key = 0;
}

bool df_sliding_enter(df_sliding *sliding, const df_pane *pane) {
    const df_aggregator *aggregator = sliding->aggregator;
    for (size_t i = 0; i < pane->groups.count; i++) {
        const void *group = df_table_entry(&pane->groups, aggregator->group_size, i);
        if (!add_state(sliding, find_or_add_key(sliding, group), pane->range.last, df_group_state(aggregator, group)))
            return false;
    }
    return true;
}

/* Drops the items that count in no window from this one on. When that reaches the back, the rest becomes the front. */
static bool evict(df_sliding *sliding, queue *queue) {
    uint32_t expired = 0;
    while (expired < queue->count && *last_window(sliding, queue, expired) < sliding->window) expired++;
    queue->head += expired;
    queue->count -= expired;
    if (expired <= queue->front_count) {
        queue->front_count -= expired;
        return true;
    }
    queue->front_count = queue->count;
    for (size_t i = queue->count; i > 1; i--)
        if (!merge(sliding, item(sliding, queue, i - 2), item(sliding, queue, i - 1))) return false;
    return true;
}

/* NULL after a fault. */
static const void *whole_state(df_sliding *sliding, void *group) {
    const df_aggregator *aggregator = sliding->aggregator;
    const queue *queue = queue_of(sliding, group);
    const void *back = df_group_state(aggregator, group);
    if (queue->front_count == 0) return back;
    if (queue->front_count == queue->count) return item(sliding, queue, 0);
    df_arena *scratch = &sliding->context->arena;
    void *whole = df_arena_allocate(scratch, aggregator->state_size);
    df_copy_state(aggregator, scratch, whole, item(sliding, queue, 0));
    return aggregator->merge(sliding->context, scratch, whole, back) ? whole : NULL;
}

bool df_sliding_next(df_sliding *sliding, df_closed_group *groups, size_t most, size_t *count) {
    for (*count = 0; *count < most && sliding->next_key < sliding->keys.count;) {
        void *group = key_at(sliding, sliding->next_key);
        queue *queue = queue_of(sliding, group);
        if (!evict(sliding, queue)) return false;
        if (queue->count == 0) {
            df_free(queue->items);
            df_table_remove(&sliding->keys, entry_size(sliding), group);
            continue;
        }
        const void *state = whole_state(sliding, group);
        if (!state) return false;
        groups[(*count)++] = (df_closed_group){group, state};
        sliding->next_key++;
    }
    return true;
}

/* A front item already holds those after it, so it counts only from where the one before it ends. */
static void snapshot_key(const df_sliding *sliding, void *group, df_buffer *state) {
    const queue *queue = queue_of(sliding, group);
    for (size_t i = 0; i < queue->count; i++) {
        bool follows_front_item = i > 0 && i < queue->front_count;
        df_range range = {(follows_front_item ? *last_window(sliding, queue, i - 1) : sliding->window) + 1,
                          *last_window(sliding, queue, i)};
        if (range.first <= range.last)
            df_put_partial(state, sliding->aggregator, &range, group, item(sliding, queue, i));
    }
}

void df_sliding_snapshot(const df_sliding *sliding, df_buffer *key_groups) {
    for (size_t i = 0; i < sliding->keys.count; i++)
        snapshot_key(sliding, key_at(sliding, i), &key_groups[df_key_group(df_entry_hash(key_at(sliding, i)))]);
}

void df_sliding_keep(df_sliding *sliding, df_arena *arena) {
    const df_aggregator *aggregator = sliding->aggregator;
    for (size_t i = 0; i < sliding->keys.count; i++) {
        void *group = key_at(sliding, i);
        const queue *queue = queue_of(sliding, group);
        if (aggregator->keep_key) aggregator->keep_key(arena, group);
        if (!aggregator->keep_state) continue;
        if (queue->count > queue->front_count) aggregator->keep_state(arena, df_group_state(aggregator, group));
        for (size_t j = 0; j < queue->count; j++) aggregator->keep_state(arena, item(sliding, queue, j));
    }
}

void df_sliding_free(df_sliding *sliding) {
    for (size_t i = 0; i < sliding->keys.count; i++) df_free(queue_of(sliding, key_at(sliding, i))->items);
    df_table_free(&sliding->keys);
}
