/* Snappy is what most Parquet is compressed with, and the system's library, which calls `memmove` for every few bytes,
 * would be a quarter of the time that it takes to read. So only compressing is left to that. */
#pragma once

#include "runtime/formats/binary/compression.h"

/* As in df_compression. It may scribble on DF_PADDING bytes after the room. */
df_expansion df_snappy_expand(df_str block, char *to, size_t *size);
