#include "runtime/storage/s3/location.h"

#include <ctype.h>
#include <string.h>

#include "runtime/base/files.h"

#define SCHEME "s3://"

bool df_is_on_s3(const char *place) { return !strncmp(place, SCHEME, strlen(SCHEME)); }

bool df_s3_location_parse(df_arena *arena, const char *place, df_s3_location *location, df_status *status) {
    const char *bucket = place + strlen(SCHEME), *end = bucket;
    while (isalnum((unsigned char)*end) || (*end && strchr(".-_", *end))) end++;
    if (end != bucket && (!*end || *end == '/')) {
        *location = (df_s3_location){df_arena_text(arena, bucket, (size_t)(end - bucket)),
                                     df_arena_printf(arena, "%s", end + (*end == '/'))};
        return true;
    }
    if (strchr(end, '@')) /* Not quoted, since it is likely to hold a secret. */
        return df_fail(status, DF_BAD_USAGE,
                       "a place on S3 cannot hold credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    return df_fail(status, DF_BAD_USAGE, "%s does not name a bucket, as s3://bucket/key does", place);
}

const char *df_s3_folder_prefix(df_arena *arena, const char *key) { return *key ? df_path_join(arena, key, "") : ""; }
