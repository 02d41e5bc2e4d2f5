#include "runtime/operators/aggregate/partials.h"

#include <string.h>

/* The key was written after room for a short size. */
static void put_key_size(df_buffer *buffer, size_t key_start) {
    size_t size = buffer->size - key_start;
    if (DF_UNLIKELY(size >= DF_LONG_SIZE)) {
        df_buffer_extend(buffer, sizeof(int64_t));
        memmove(buffer->data + key_start + sizeof(int64_t), buffer->data + key_start, size);
    }
    df_put_size(buffer->data + key_start - 1, size);
}

void df_put_partial(df_buffer *buffer, const df_aggregator *aggregator, const df_range *range, const void *group,
                    const void *state) {
    df_put_int(df_buffer_extend(buffer, sizeof(uint64_t) + 1), (int64_t)df_entry_hash(group));
    size_t key_start = buffer->size;
    aggregator->put_key(buffer, group);
    put_key_size(buffer, key_start);
    char *to = df_buffer_reserve(buffer, DF_MOST_TIME_BYTES + DF_MOST_SIZE_BYTES + sizeof *range);
    to = df_put_time(df_put_time(df_put_time(to, DF_END_OF_TIME), DF_END_OF_TIME), DF_END_OF_TIME);
    df_put_end(buffer, df_put_int(df_put_int(df_put_size(to, 1), range->first), range->last));
    aggregator->put_state(buffer, state);
}

df_range df_get_partial(df_context *context, df_partials *partials, const df_aggregator *aggregator, void *group) {
    if (!partials->panes_left) {
        partials->key = df_get_entry_head(&partials->bytes).key;
        partials->panes_left = df_get_size(&partials->bytes);
    }
    partials->panes_left--;
    df_range range;
    df_cursor_read(&partials->bytes, &range, sizeof range);
    *(uint64_t *)group = partials->key.hash;
    aggregator->get(context, partials->key.bytes, &partials->bytes, group);
    return range;
}

void df_copy_state(const df_aggregator *aggregator, df_arena *arena, void *copy, const void *state) {
    memcpy(copy, state, aggregator->state_size);
    if (aggregator->keep_state) aggregator->keep_state(arena, copy);
}

void df_keep_group(const df_aggregator *aggregator, df_arena *arena, void *group) {
    if (aggregator->keep_key) aggregator->keep_key(arena, group);
    if (aggregator->keep_state) aggregator->keep_state(arena, df_group_state(aggregator, group));
}
