/* The text of one input, whatever it is stored as: gzip and zstd are recognised by their first bytes, and another
 * encoding is turned into UTF-8. Failures name the input. Reading never blocks on a pipe or terminal. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/status.h>

typedef struct df_byte_stream df_byte_stream;

typedef enum df_read_outcome { DF_READ_SOME, DF_READ_WOULD_BLOCK, DF_READ_ENDED, DF_READ_FAILED } df_read_outcome;

/* `path` is "-" for standard input. With a NULL `encoding` the text is UTF-8, or UTF-16 after its byte order mark. */
df_byte_stream *df_byte_stream_open(const char *path, const char *encoding, df_status *status);
void df_byte_stream_close(df_byte_stream *stream);

/* Appends `most` bytes to `text`, or fewer if no more are there yet. DF_READ_WOULD_BLOCK and DF_READ_ENDED mean that it
 * appended none. One thread at a time. */
df_read_outcome df_byte_stream_read(df_byte_stream *stream, df_buffer *text, size_t most, df_status *status);
/* What to wait on after DF_READ_WOULD_BLOCK. */
int df_byte_stream_descriptor(const df_byte_stream *stream);

/* True for a regular file whose stored bytes are its text, with its size when it was opened. */
bool df_byte_stream_is_seekable(const df_byte_stream *stream, uint64_t *size);
/* Appends exactly those bytes of a seekable stream; a file that has shrunk is a failure. Any threads at once. */
bool df_byte_stream_read_at(const df_byte_stream *stream, df_buffer *text, uint64_t offset, size_t size,
                            df_status *status);

/* A pipe gives each byte to one reader only. A spool keeps them in a temporary file that has no name, so that every
 * stream opened on it sees them all. Those streams may be on different threads, and are closed before the spool. As one
 * may take the bytes that another waits for, a wait on the descriptor should have a time limit. */
typedef struct df_spool df_spool;

/* True for a pipe, socket or terminal: what needs a spool to be opened twice. */
bool df_is_read_once(const char *path);
df_spool *df_spool_open(const char *path, df_status *status);
void df_spool_close(df_spool *spool);
df_byte_stream *df_byte_stream_open_spool(df_spool *spool, const char *encoding, df_status *status);
