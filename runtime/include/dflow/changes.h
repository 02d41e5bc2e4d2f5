/* The rows of a sink that takes each apart, to append it, put it under its key, or delete that key.
 *
 * In a batch, each is this head, its key in the format of dflow/wire.h, and its value: a message in the sink's format
 * or, if the sink has none, the row in the format of dflow/wire.h. A deletion has no value. The changes of one key come
 * in order. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/strings.h>

typedef struct df_change_head {
    uint32_t key_size, value_size;
} df_change_head;

#define DF_DELETION UINT32_MAX /* As a `value_size`. */

/* Returns where the key starts. */
DF_INLINE size_t df_begin_change(df_buffer *batch) {
    df_buffer_extend(batch, sizeof(df_change_head));
    return batch->size;
}

DF_INLINE bool df_end_change(df_buffer *batch, size_t key_start, size_t value_start, bool deletes) {
    if (DF_UNLIKELY(batch->size - key_start >= DF_DELETION)) df_out_of_memory();
    df_change_head head = {(uint32_t)(value_start - key_start),
                           deletes ? DF_DELETION : (uint32_t)(batch->size - value_start)};
    __builtin_memcpy(batch->data + key_start - sizeof head, &head, sizeof head);
    return true;
}

typedef struct df_change {
    df_str key, value;
    bool deletes;
} df_change;

DF_INLINE df_change df_get_change(df_cursor *batch) {
    df_change_head head;
    df_cursor_read(batch, &head, sizeof head);
    bool deletes = head.value_size == DF_DELETION;
    df_change change = {
        {batch->next, head.key_size}, {batch->next + head.key_size, deletes ? 0 : head.value_size}, deletes};
    batch->next = change.value.data + change.value.size;
    return change;
}

/* A table gives an update as a deletion and then the new row. This takes the two as one. */
DF_INLINE df_change df_next_change(df_cursor *batch) {
    df_change change = df_get_change(batch);
    if (!change.deletes || !df_cursor_more(batch)) return change;
    df_cursor ahead = *batch;
    df_change next = df_get_change(&ahead);
    if (next.deletes || !df_str_equal(next.key, change.key)) return change;
    *batch = ahead;
    return next;
}
