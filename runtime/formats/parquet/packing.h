/* Parquet's two ways to pack integers into few bits. Decoders take some values at a time, and return false if the
 * bytes are damaged or too few. */
#pragma once

#include "runtime/formats/binary/varint.h"

DF_INLINE unsigned df_bit_width(uint32_t greatest) { return greatest ? 32 - (unsigned)__builtin_clz(greatest) : 0; }

/* Runs of one value, and runs of values side by side: for levels, and places in a dictionary. */
typedef struct parquet_runs {
    df_cursor bytes;
    unsigned width; /* Up to 32. */
    uint64_t left;  /* In this run. */
    uint32_t value;
    const char *packed; /* NULL in a run of one value. */
    uint64_t taken;     /* From `packed`. */
} parquet_runs;

DF_INLINE parquet_runs df_runs_over(df_str bytes, unsigned width) {
    return (parquet_runs){df_cursor_on(bytes), .width = width};
}

bool df_runs_take(parquet_runs *runs, uint32_t *values, size_t count);
/* Takes so many only if they are all in one run of that value. */
bool df_runs_take_same(parquet_runs *runs, uint32_t value, size_t count);
void df_runs_put(df_buffer *bytes, const uint32_t *values, size_t count, unsigned width);

/* Differences between neighbours, in blocks whose parts each have a width of their own. */
typedef struct parquet_deltas {
    df_cursor bytes;
    uint64_t part_size, part_count;
    uint64_t left; /* In all. */
    bool has_begun;
    uint64_t last, least_delta;
    df_cursor widths; /* Of the parts that this block has left. */
    unsigned width;
    const char *packed;
    uint64_t taken; /* From `packed`. */
} parquet_deltas;

bool df_deltas_start(parquet_deltas *deltas, df_cursor bytes);
bool df_deltas_take(parquet_deltas *deltas, int64_t *values, size_t count);
/* What follows all of them. None has been taken. */
bool df_deltas_find_end(parquet_deltas deltas, df_cursor *rest);
