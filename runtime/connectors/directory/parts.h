/* The part files of one directory, in two phases. A part takes rows until a barrier seals it. It is then prepared,
 * behind the job, and published once a checkpoint that holds its ticket is complete.
 *
 * Only the sink's task calls in, but for `df_parts_prepare`. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include <dflow/source.h>
#include <dflow/table.h>
#include <dflow/value.h>

#include "runtime/formats/file_encoder.h"
#include "runtime/storage/storage.h"

typedef struct df_part {
    char *name;
    size_t folder_size;  /* Of the start of its name. */
    df_buffer unwritten; /* Rows. Small parts take no descriptor until they are prepared. */
    df_file_encoder encoder;
    df_upload *upload;
    df_buffer ticket; /* Once it is prepared. */
    int64_t number;
    uint64_t sealed_by;
} df_part;

typedef struct df_parts {
    df_storage *storage;
    df_str header;
    const df_format_plan *format;
    int64_t next_number;
    df_table open;   /* By folder. */
    df_buffer ended; /* Of df_part *: prepared before their barrier, to make room. */
    size_t unwritten_bytes;
    atomic_size_t upload_count;
    pthread_mutex_t lock;
    df_buffer sealed;      /* Of df_part *, the oldest first. */
    size_t prepared_count; /* Of the first of those. */
} df_parts;

void df_parts_open(df_parts *parts, df_storage *storage, df_str header, const df_format_plan *format);
/* What was prepared stays, for a restore to publish. */
void df_parts_close(df_parts *parts);

/* The number in the name of a part file, or -1 for any other name. */
int64_t df_part_number(const char *name);

/* `folder` is empty, or ends in a slash. */
bool df_parts_write(df_parts *parts, df_str folder, df_str text, df_status *status);
void df_parts_seal(df_parts *parts, uint64_t checkpoint);

typedef void df_note_part(void *context, const df_part *part);

/* Each covers the parts of every checkpoint up to that one. The first notes all of those that are not yet published. */
bool df_parts_prepare(df_parts *parts, uint64_t checkpoint, df_note_part *note, void *context, df_status *status);
bool df_parts_publish(df_parts *parts, uint64_t checkpoint, df_status *status);
