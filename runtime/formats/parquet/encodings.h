/* The values of a page that does not refer to a dictionary, a batch at a time. */
#pragma once

#include "runtime/formats/binary/decoding.h"
#include "runtime/formats/parquet/convert.h"
#include "runtime/formats/parquet/packing.h"

/* A zeroed decoder is ready to start, and may start again. */
typedef struct parquet_decoder {
    const parquet_node *leaf;
    parquet_encoding encoding;
    df_cursor bytes;
    size_t taken;
    parquet_runs booleans;
    parquet_deltas deltas, prefixes; /* The first is of numbers or of lengths. */
    df_buffer last_text;
} parquet_decoder;

bool df_parquet_can_decode(const parquet_node *leaf, int64_t encoding);

/* These two return false if the bytes are damaged. The second also does if the texts that it has to put together
 * overdraw the allowance; the others are views of the page. */
bool df_parquet_start_decoding(parquet_decoder *decoder, const parquet_node *leaf, parquet_encoding encoding,
                               df_str bytes);
bool df_parquet_decode(parquet_decoder *decoder, df_decoding *decoding, parquet_batch *batch, size_t count);
void df_parquet_decoder_free(parquet_decoder *decoder);

/* Bytes that have their length in the four before them. */
DF_INLINE bool df_parquet_take_sized(df_cursor *cursor, df_str *bytes) {
    return df_cursor_take(cursor, sizeof(uint32_t), bytes) &&
           df_cursor_take(cursor, (uint32_t)df_load64(bytes->data), bytes);
}
