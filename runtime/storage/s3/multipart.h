/* A multipart upload, which nobody sees until it is completed. One thread at a time uses it. */
#pragma once

#include "runtime/storage/s3/send.h"

typedef struct df_s3_multipart {
    const df_s3_bucket *bucket;
    df_arena arena;
    const char *key;
    const char *id; /* NULL until the server has been told. */
    time_t started;
    df_buffer part;
    df_buffer etags; /* Of the parts sent, each after a space. */
    uint32_t part_count;
    df_status failure; /* After one, a part may be missing, so every later call fails with it. */
} df_s3_multipart;

void df_s3_multipart_init(df_s3_multipart *upload, const df_s3_bucket *bucket, const char *key);
/* Tells the server now rather than with the first part, which shows whether the object may be written. */
bool df_s3_multipart_start(df_s3_multipart *upload, df_status *status);
bool df_s3_multipart_write(df_s3_multipart *upload, const void *bytes, size_t size, df_status *status);
/* Sends what is left, and appends the ticket that completes the upload. */
bool df_s3_multipart_seal(df_s3_multipart *upload, df_buffer *ticket, df_status *status);
/* Seals it and puts the object in place. */
bool df_s3_multipart_finish(df_s3_multipart *upload, df_status *status);
/* Asks the server to drop the parts, and does not mind if it cannot. */
void df_s3_multipart_cancel(df_s3_multipart *upload);
void df_s3_multipart_free(df_s3_multipart *upload);

/* To both, an upload that the server no longer has is no failure, unless this is the first time of completing it. */
bool df_s3_complete(const df_s3_bucket *bucket, const char *key, const char *ticket, bool is_first_time,
                    df_s3_guard guard, df_status *status);
bool df_s3_abort(const df_s3_bucket *bucket, const char *key, const char *id, df_s3_guard guard, df_status *status);
