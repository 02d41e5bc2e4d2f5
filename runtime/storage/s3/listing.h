/* All that a bucket has under a prefix, however many pages that takes. */
#pragma once

#include "runtime/storage/s3/bucket.h"
#include "runtime/storage/storage.h"

typedef struct df_s3_unfinished {
    const char *key, *upload_id;
} df_s3_unfinished;

/* Each name is a whole key. Those that end in `/` are what some tools leave to stand for a folder. */
bool df_s3_list_objects(const df_s3_bucket *bucket, const char *prefix, df_arena *arena, df_objects *objects,
                        df_status *status);
/* Appends a df_s3_unfinished for each multipart upload. */
bool df_s3_list_unfinished(const df_s3_bucket *bucket, const char *prefix, df_arena *arena, df_buffer *found,
                           df_status *status);
