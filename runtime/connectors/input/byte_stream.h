/* The text of one input, whatever it is stored as: gzip and zstd are recognised by their first bytes, and another
 * encoding is turned into UTF-8. Failures name the input. Reading never blocks on a pipe or terminal. */
#pragma once

#include "runtime/connectors/input/stored_input.h"

typedef struct df_byte_stream df_byte_stream;

/* Takes over `stored`, even if it fails. A byte order mark wins over `encoding`, which is UTF-8 if NULL. */
df_byte_stream *df_byte_stream_over(df_stored_input stored, const char *encoding, df_status *status);
/* The same for bytes that are not text, and so have no encoding. */
df_byte_stream *df_byte_stream_over_binary(df_stored_input stored, df_status *status);
void df_byte_stream_close(df_byte_stream *stream);

/* Appends `most` bytes to `text`, or fewer if no more are there yet. DF_READ_WOULD_BLOCK and DF_READ_ENDED mean that it
 * appended none. One thread at a time. */
df_read_outcome df_byte_stream_read(df_byte_stream *stream, df_buffer *text, size_t most, df_status *status);
/* How much of the stored bytes it has read, from 0 to 1; or 0 if their number is not known. */
double df_byte_stream_share_read(const df_byte_stream *stream);
/* After DF_READ_WOULD_BLOCK. */
df_wait df_byte_stream_wait(const df_byte_stream *stream, int64_t now);

/* True for a regular file whose stored bytes are its text, with its size when it was opened. */
bool df_byte_stream_is_seekable(const df_byte_stream *stream, uint64_t *size);
/* Appends exactly those bytes of a seekable stream; a file that has shrunk is a failure. Any threads at once. */
bool df_byte_stream_read_at(const df_byte_stream *stream, df_buffer *text, uint64_t offset, size_t size,
                            df_status *status);
