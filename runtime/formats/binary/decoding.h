/* What the decoders of binary records share. A few bytes can stand for a great many values, so all that is made from
 * them, and all the work of skipping, is paid for out of an allowance. */
#pragma once

#include <dflow/map.h>

#include "runtime/formats/progress.h"
#include "runtime/formats/reading.h"

enum { DF_MAX_BINARY_DEPTH = 256 };

#define DF_TOO_MANY_VALUES "the data stands for far more values than its size can account for"

typedef struct df_decoding {
    df_reading reading;
    int64_t allowance; /* In bytes. Below 0 once it is overdrawn. */
} df_decoding;

/* For so many bytes that may be compressed. */
DF_INLINE int64_t df_allowance_for(uint64_t stored_bytes) { return (256 << 20) + 64 * (int64_t)stored_bytes; }

/* For so many bytes of the chunk's text, which must be decoded at once; and for one message that goes into the chunk.
 */
df_decoding df_decoding_of_text(df_chunk *chunk, size_t stored_bytes);
df_decoding df_decoding_of_message(df_chunk *chunk, df_str message);

DF_COLD bool df_overdraw(df_decoding *decoding);

/* Pays for `count` things of `size` bytes, or fails. */
DF_INLINE bool df_spend(df_decoding *decoding, uint64_t count, size_t size) {
    int64_t cost;
    if (DF_UNLIKELY(__builtin_mul_overflow(count, size, &cost) || cost > decoding->allowance))
        return df_overdraw(decoding);
    decoding->allowance -= cost;
    return true;
}

/* A map of the entries. Of two with equal keys, the last counts. */
df_map df_map_of_last(df_arena *arena, df_list entries, const df_type *entry);
