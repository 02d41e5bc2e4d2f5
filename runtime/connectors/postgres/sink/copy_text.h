/* Values in the text format of COPY. The server reads text for a column of any type, whatever it has been altered to
 * while the rows waited in a checkpoint. */
#pragma once

#include <dflow/arena.h>
#include <dflow/buffer.h>
#include <dflow/value.h>

typedef struct df_copy_column {
    const df_type *type; /* Of the field. */
    bool takes_null;
    bool is_array;    /* Otherwise a list is JSON, as maps and records are. */
    bool is_jsonb;    /* It, or its items. */
    int64_t most_int; /* Likewise. */
} df_copy_column;

/* Takes one value in the format of dflow/wire.h, and appends it. Returns why it cannot, or NULL. */
const char *df_copy_put(df_buffer *text, df_arena *scratch, const df_copy_column *column, df_cursor *value);
