/* Places on S3 as users write them: `s3://bucket/key`. The key is taken as it stands, with no escapes. */
#pragma once

#include <dflow/arena.h>
#include <dflow/status.h>

typedef struct df_s3_location {
    const char *bucket;
    const char *key; /* May be empty. */
} df_s3_location;

bool df_is_on_s3(const char *place);
/* Fails with DF_BAD_USAGE. */
bool df_s3_location_parse(df_arena *arena, const char *place, df_s3_location *location, df_status *status);
/* What the keys below `key` start with, if it is taken for a folder. */
const char *df_s3_folder_prefix(df_arena *arena, const char *key);
