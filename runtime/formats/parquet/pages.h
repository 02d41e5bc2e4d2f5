/* The pages of one column chunk in turn: fetched, checked and expanded. */
#pragma once

#include "runtime/formats/parquet/allowance.h"
#include "runtime/formats/parquet/codecs.h"
#include "runtime/formats/parquet/footer.h"

/* What a page expands to. Strings are views of it, so it lasts until its last user, on any thread, lets go. */
typedef struct parquet_block {
    atomic_uint user_count;
    parquet_debt debt;
    df_buffer bytes;
    /* Of a dictionary. */
    parquet_values values;
    df_arena arena;
} parquet_block;

DF_INLINE parquet_block *df_parquet_share_block(parquet_block *block) {
    block->user_count++;
    return block;
}

/* It may be NULL. */
void df_parquet_release_block(parquet_block *block);

typedef struct parquet_page {
    bool is_dictionary;
    size_t entry_count;
    int64_t encoding;
    df_str repetitions, definitions, values; /* In `block`. */
    parquet_block *block;
} parquet_page;

/* The rest starts as zero. */
typedef struct parquet_pages {
    const df_random_input *input;
    const atomic_size_t *open_columns;
    parquet_allowance *allowance;
    const parquet_group *group;
    const parquet_column *column;

    df_status status; /* It names the file, the column and the row group. */
    const parquet_packing *packing;
    uint64_t fetched; /* Of the chunk's bytes. */
    df_buffer held;
    size_t taken; /* Of those held. */
    parquet_page page;
} parquet_pages;

/* How much a column may hold that is not needed yet. A source with a `lag` has many files open, and they share. */
DF_INLINE size_t df_parquet_spare_bytes(size_t open_columns) {
    enum { FOR_ALL = 128 << 20, LEAST = 256 << 10 };
    return (size_t)df_greatest(LEAST, FOR_ALL / df_greatest(1, (int64_t)open_columns));
}

/* Moves `page` on. There must be another. */
bool df_parquet_next_page(parquet_pages *pages);
/* Lets go of all but the status. */
void df_parquet_pages_free(parquet_pages *pages);

/* These return false. The text follows the name of the column, and for the second "is damaged:". */
DF_COLD DF_PRINTF(2) bool df_parquet_refuse_column(parquet_pages *pages, const char *format, ...);
DF_COLD bool df_parquet_fail_damaged(parquet_pages *pages, const char *sign);
DF_COLD bool df_parquet_fail_overdrawn(parquet_pages *pages);
