/* The compression of one whole block at a time. Any threads at once. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/status.h>
#include <dflow/value.h>

typedef enum df_expansion { DF_EXPANDED, DF_EXPANSION_TOO_LARGE, DF_EXPANSION_DAMAGED } df_expansion;

typedef struct df_compression {
    /* NULL if the library is always there. */
    bool (*load)(df_status *status);
    /* `*size` is the room at `to`, and then what was used of it. */
    df_expansion (*expand)(df_str block, char *to, size_t *size);
    /* Appends. NULL for those that are only read. */
    void (*compress)(df_str bytes, df_buffer *block);
} df_compression;

/* Deflate, Snappy and LZ4 are bare, with no header or checksum. */
extern const df_compression df_deflate, df_gzip, df_snappy, df_lz4, df_zstd, df_bzip2, df_xz;

/* Each loads the library that it takes, if any, and must succeed first. `compression` may be NULL. */
bool df_prepare_to_expand(const df_compression *compression, df_status *status);
bool df_prepare_to_compress(const df_compression *compression, df_status *status);

/* Replaces the contents of `bytes`, which grows as far as it must, but not far past `most`. */
df_expansion df_expand(const df_compression *compression, df_str block, size_t most, df_buffer *bytes);
