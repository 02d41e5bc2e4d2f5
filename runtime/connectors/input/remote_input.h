/* An object on S3, read as a regular file is. It is fetched in blocks far larger than a chunk, so that a request is
 * worth its round trip, and is expected to be read roughly in order. One that is replaced meanwhile is a failure. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/status.h>

typedef struct df_remote_input df_remote_input;

/* NULL after a failure. */
df_remote_input *df_remote_input_open(const char *place, df_status *status);
void df_remote_input_close(df_remote_input *input);

uint64_t df_remote_input_size(const df_remote_input *input);
/* Appends exactly those bytes, which must lie within the size. Any threads at once. */
bool df_remote_input_read(df_remote_input *input, df_buffer *bytes, uint64_t offset, size_t size, df_status *status);
/* The same for a reader that goes here and there, and uses only this: it fetches no more than is asked for. */
bool df_remote_input_read_apart(const df_remote_input *input, df_buffer *bytes, uint64_t offset, size_t size,
                                df_status *status);
