/* Rows into columns. */
#pragma once

#include "runtime/formats/parquet/shape.h"

/* How much of a column comes before a page's end. */
typedef struct parquet_mark {
    size_t entries, values, value_bytes;
} parquet_mark;

typedef struct parquet_gathered {
    df_buffer repetitions, definitions; /* Of uint8_t. Empty where all would be 0. */
    df_buffer values;                   /* In the plain encoding, but with a byte for each bool. */
    size_t entry_count, value_count;
    df_buffer page_ends; /* Of parquet_mark. Each is between rows. */
} parquet_gathered;

/* `rows` are in the format of dflow/wire.h, and `columns` has a zeroed one for each target. Returns how many rows. */
size_t df_parquet_shred(const parquet_layout *layout, df_str rows, parquet_gathered *columns);
void df_parquet_gathered_free(parquet_gathered *column);
