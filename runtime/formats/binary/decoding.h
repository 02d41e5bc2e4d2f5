/* What the decoders of binary records share. A few bytes can stand for a great many values, so all that is made from
 * them, and all the work of skipping, is paid for out of an allowance. */
#pragma once

#include <dflow/map.h>

#include "runtime/formats/progress.h"
#include "runtime/formats/reading.h"

enum { DF_MAX_BINARY_DEPTH = 256 };

typedef struct df_decoding {
    df_reading reading;
    int64_t allowance; /* In bytes. Below 0 once it is overdrawn. */
} df_decoding;

/* For all of the chunk's text; and for one message that goes into the chunk. */
df_decoding df_decoding_of_chunk(df_chunk *chunk);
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

/* For adding the rows of one message. */
DF_INLINE df_progress df_progress_of_message(df_chunk *chunk, size_t row_size, uint32_t line) {
    return (df_progress){.chunk = chunk, .row_size = row_size, .line = line};
}

/* A map of the entries. Of two with equal keys, the last counts. */
df_map df_map_of_last(df_arena *arena, df_list entries, const df_type *entry);

/* Failures in writing. `holder` is the schema's type, in words. The second fails only for a record too long to read. */
DF_COLD bool df_fail_to_hold(df_reading *writing, const char *holder, const df_type *type, const void *value);
bool df_check_record_size(df_reading *writing, size_t size);
/* Ends the writing of a row, with a `reading` whose arena is its own. If that failed, so does the status. */
bool df_end_writing(bool is_written, df_reading *writing, const char *format_name, df_status *status);
