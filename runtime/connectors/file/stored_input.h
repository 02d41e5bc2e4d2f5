/* The bytes of one input as they are stored: in a file, on S3, on a pipe or socket, or in a spool. Failures name the
 * input. */
#pragma once

#include <stdatomic.h>

#include "runtime/connectors/connector.h"
#include "runtime/connectors/file/remote_input.h"

typedef enum df_read_outcome { DF_READ_SOME, DF_READ_WOULD_BLOCK, DF_READ_ENDED, DF_READ_FAILED } df_read_outcome;

typedef struct df_spool df_spool;

bool df_is_standard_input(const char *path);
/* True for a pipe, socket or terminal: what needs a spool to be opened twice. */
bool df_is_read_once(const char *path);

/* A file that is still being written. Its owner keeps it open until its reader has closed it. */
typedef struct df_growing_file {
    int descriptor;
    _Atomic int64_t poll_every; /* From the owner; 0 if it wakes the reader itself. */
    atomic_bool is_complete;    /* From the owner: the next end that the reader meets is the last. */
    atomic_bool is_closed;      /* From the reader, which also ends if what it had read is no longer there. */
} df_growing_file;

enum { DF_REMEMBERED_BYTES = 64 };

typedef struct df_stored_input {
    char *name;
    int descriptor;
    bool is_regular;         /* Then it is read by position, so readers of one descriptor do not disturb each other. */
    uint64_t start, size;    /* Of a regular file: where the input starts in it, and what followed at the opening. */
    uint64_t offset;         /* How much has been read. */
    df_spool *spool;         /* If set, it is read in place of the descriptor. */
    df_remote_input *remote; /* Likewise, and it counts as a regular file. */
    df_growing_file *growing;
    char last_bytes[DF_REMEMBERED_BYTES]; /* Of a growing file, to tell that it is still the same. */
} df_stored_input;

/* `path` is "-" for standard input. */
bool df_stored_open(df_stored_input *input, const char *path, df_status *status);
void df_stored_open_growing(df_stored_input *input, const char *name, df_growing_file *file);
/* Takes over the descriptor. */
void df_stored_open_socket(df_stored_input *input, const char *name, int descriptor);
void df_stored_close(df_stored_input *input);

/* As `df_extent.version`. */
uint64_t df_stored_version(const df_stored_input *input);

/* Appends from 1 to `most` bytes if it returns DF_READ_SOME. Never blocks on a pipe or terminal. */
df_read_outcome df_stored_read(df_stored_input *input, df_buffer *bytes, size_t most, df_status *status);
df_wait df_stored_wait(const df_stored_input *input, int64_t now);
/* Appends exactly those bytes of a regular file. Any threads at once. */
bool df_stored_read_at(const df_stored_input *input, df_buffer *bytes, uint64_t offset, size_t size, df_status *status);
