/* What the parts of `parquet()` share. format.c has its table, reader.c reads a file and write.c writes one. */
#pragma once

#include <stdatomic.h>

#include "runtime/formats/parquet/codecs.h"
#include "runtime/formats/parquet/shape.h"

typedef struct parquet_codec {
    df_style style;
    const df_type *row;
    atomic_size_t *open_columns; /* In all the files that are being read. */

    /* For writing. */
    parquet_layout layout;
    const char *misfit; /* Why such rows cannot be written, which matters only to a sink; or NULL. */
    const parquet_packing *packing;
} parquet_codec;

/* As in df_format. */
extern const df_indexed_reading df_parquet_reading;
void df_parquet_write_group(const void *codec, df_buffer *index, df_buffer *text, df_str rows);
void df_parquet_write_footer(const void *codec, df_str index, df_buffer *text);
bool df_parquet_fits_index(const void *codec, df_str index);
