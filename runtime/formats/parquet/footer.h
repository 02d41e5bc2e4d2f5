/* What a file says of itself at its end: its schema, and where each row group has each column. */
#pragma once

#include "runtime/formats/parquet/plan.h"

/* One column of one row group. */
typedef struct parquet_chunk {
    uint64_t offset, stored_bytes; /* They lie within the file. */
    uint64_t bytes;                /* Once it is expanded. */
    uint64_t entry_count;
    int64_t codec;
} parquet_chunk;

typedef struct parquet_group {
    size_t number; /* In the file, from 1. */
    uint64_t first_row, row_count;
    parquet_chunk *chunks; /* For each of the plan's columns. */
} parquet_group;

typedef struct parquet_footer {
    parquet_plan plan;
    df_list groups; /* Of parquet_group: those that have rows. */
    df_input_summary summary;
} parquet_footer;

/* Keeps only what rows of that type need. A failure names the input. */
bool df_parquet_read_footer(df_arena *arena, const df_random_input *input, const df_type *row, parquet_footer *footer,
                            df_status *status);
/* Only the schema, for a caller that has no row type. */
bool df_parquet_read_file_schema(df_arena *arena, const df_random_input *input, parquet_schema *schema,
                                 df_status *status);
