/* Reading an object by the range. Any threads at once. */
#pragma once

#include "runtime/storage/s3/send.h"

typedef struct df_s3_version {
    uint64_t size;
    char etag[DF_S3_ETAG_BYTES];
} df_s3_version;

/* An object that these credentials may not read counts as absent, since S3 may not tell the two apart. */
bool df_s3_exists(const df_s3_bucket *bucket, const char *key, bool *exists, df_status *status);
/* Appends the first `most` bytes, or all that there are, and says what they are the start of. */
bool df_s3_read_start(const df_s3_bucket *bucket, const char *key, size_t most, df_buffer *bytes,
                      df_s3_version *version, df_status *status);
/* Appends exactly those bytes. With a `version`, an object that is no longer that one is a failure. */
bool df_s3_read(const df_s3_bucket *bucket, const char *key, const df_s3_version *version, uint64_t offset, size_t size,
                df_buffer *bytes, df_status *status);
