/* Where a bucket is and who asks for it, from the AWS environment variables and nothing else. Once open it does not
 * change, so threads may share it. */
#pragma once

#include "runtime/storage/s3/location.h"

typedef struct df_s3_bucket {
    df_arena arena;
    const char *name;
    const char *scheme, *host;
    const char *path; /* What comes before a key's slash: empty, if the host names the bucket. */
    const char *region;
    const char *key_id, *secret;
    const char *session_token, *certificates; /* May be NULL. */
} df_s3_bucket;

/* Sets `*key` to what follows the bucket in `place`. Sends nothing. The bucket needs closing even after a failure. */
bool df_s3_bucket_open(df_s3_bucket *bucket, const char *place, const char **key, df_status *status);
void df_s3_bucket_close(df_s3_bucket *bucket);
