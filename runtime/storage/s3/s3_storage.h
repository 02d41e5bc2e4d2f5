/* A storage under a prefix on S3. An upload is a multipart upload, which `publish` completes. */
#pragma once

#include "runtime/storage/storage.h"

/* Sends nothing yet. NULL after a failure. */
df_storage *df_s3_storage(const char *place, df_status *status);
