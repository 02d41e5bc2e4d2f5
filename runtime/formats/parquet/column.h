/* Unpacks one column chunk from start to end, some rows at a time, into a form in which any row is quick to find. */
#pragma once

#include "runtime/formats/parquet/encodings.h"
#include "runtime/formats/parquet/pages.h"

/* The entries of some whole rows. Each has a value of the column's type, which for a null is zeros. */
typedef struct parquet_vector {
    size_t entry_count;
    df_buffer row_starts;  /* Of uint32_t, with one for the end. Only in a repeated column, as are the next. */
    df_buffer repetitions; /* Of uint8_t. */
    df_buffer definitions; /* Of uint8_t. */
    bool has_nulls;
    /* Either `values` has one for each entry, or `indices` has the place of each in the dictionary. */
    parquet_values values;
    df_buffer indices; /* Of uint32_t. */
    const char *dictionary;
    df_buffer blocks; /* Of parquet_block *: all that the values point to, with the arena. */
    df_arena arena;
    parquet_debt debt;
} parquet_vector;

void df_parquet_vector_free(parquet_vector *vector);

DF_INLINE size_t df_parquet_row_start(const parquet_vector *vector, size_t row) {
    return vector->row_starts.size ? ((const uint32_t *)vector->row_starts.data)[row] : row;
}

DF_INLINE const char *df_parquet_value(const parquet_vector *vector, size_t entry, size_t size) {
    if (!vector->dictionary) return vector->values.slots.data + entry * size;
    return vector->dictionary + ((const uint32_t *)vector->indices.data)[entry] * size;
}

/* One thread at a time. All but the start of `pages` starts as zero. */
typedef struct parquet_unpacker {
    parquet_pages pages;
    uint64_t rows_done, entries_paged;
    parquet_block *dictionary; /* With a null after its last value. */
    uint32_t dictionary_size;

    /* In this page. */
    size_t entries_left;
    parquet_runs repetitions, definitions, indices;
    bool is_indexed;
    parquet_decoder decoder;
    /* The end of a row shows only in the level after it, so these are read ahead. */
    uint8_t levels_ahead[PARQUET_BATCH];
    size_t levels_taken, level_count;
} parquet_unpacker;

/* Fills a zeroed vector. After a failure, which `pages` has, all later calls fail. */
bool df_parquet_unpack(parquet_unpacker *unpacker, size_t row_count, parquet_vector *vector);
/* Lets go of all but the status. */
void df_parquet_unpacker_free(parquet_unpacker *unpacker);
