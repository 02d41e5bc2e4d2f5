/* The rows of a sink with `partitionBy`. In a batch, each is this head, its folder and its text. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/context.h>

typedef struct df_partition_head {
    uint32_t folder_size, text_size;
} df_partition_head;

/* Appends a head and the folder for a record, as `field=value/...`. Faults if a name would be too long for a folder. */
bool df_begin_partitioned_row(df_context *context, df_buffer *batch, const df_type *type, const void *partition,
                              const char *place);

/* `start` is the size that the batch had before. */
DF_INLINE void df_end_partitioned_row(df_buffer *batch, size_t start) {
    df_partition_head head;
    __builtin_memcpy(&head, batch->data + start, sizeof head);
    head.text_size = (uint32_t)(batch->size - start - sizeof head - head.folder_size);
    __builtin_memcpy(batch->data + start, &head, sizeof head);
}
