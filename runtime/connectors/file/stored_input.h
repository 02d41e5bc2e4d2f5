/* The bytes of one input as they are stored: in a file, on a pipe, or in a spool. Failures name the input. */
#pragma once

#include "runtime/connectors/file/byte_stream.h"

typedef struct df_stored_input {
    char *name;
    int descriptor;
    bool is_regular;      /* Then it is read by position, so readers of one descriptor do not disturb each other. */
    uint64_t start, size; /* Of a regular file: where the input starts in it, and what followed at the opening. */
    uint64_t offset;      /* How much has been read. */
    df_spool *spool;      /* If set, it is read in place of the descriptor. */
} df_stored_input;

bool df_stored_open(df_stored_input *input, const char *path, df_status *status);
void df_stored_open_spool(df_stored_input *input, df_spool *spool);
void df_stored_close(df_stored_input *input);

/* Appends from 1 to `most` bytes if it returns DF_READ_SOME. Never blocks on a pipe or terminal. */
df_read_outcome df_stored_read(df_stored_input *input, df_buffer *bytes, size_t most, df_status *status);
/* As df_byte_stream_read_at, for a regular file. */
bool df_stored_read_at(const df_stored_input *input, df_buffer *bytes, uint64_t offset, size_t size, df_status *status);
