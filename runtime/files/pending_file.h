/* A file that appears whole or not at all. Until it is published, whatever was at its path stays as it was, and a
 * process that dies leaves nothing behind where the file system allows it. Failures name the path. */
#pragma once

#include <dflow/status.h>

typedef struct df_pending_file df_pending_file;

/* -1 unless the path is a name for a descriptor, as `/dev/stdout` is. Whoever opened that one chose how to write it. */
int df_standard_descriptor(const char *path);

/* Makes missing folders. A link is followed and a replaced file keeps its mode; a device or pipe is written to. A
 * file for S3 is kept in the temporary folder until it is published. */
df_pending_file *df_pending_file_open(const char *path, df_status *status);
bool df_pending_file_write(df_pending_file *file, const void *bytes, size_t size, df_status *status);
/* Whether a write has failed because nobody reads standard output any more. */
bool df_pending_file_is_closed_output(const df_pending_file *file);
/* Whoever may read the file may also run it. */
void df_pending_file_make_executable(df_pending_file *file);
/* Open for reading and writing until the file is published. -1 for a device or pipe. */
int df_pending_file_descriptor(const df_pending_file *file);
/* Once published, the file will outlast a crash of the machine, and its descriptor stays open: on Flink, a checkpoint
 * may still come. False, and no change, for a device or pipe. */
bool df_pending_file_sync_when_published(df_pending_file *file);
bool df_pending_file_publish(df_pending_file *file, df_status *status);
/* Discards the file unless it was published. */
void df_pending_file_close(df_pending_file *file);
