/* A lock on S3, which has nothing that ends with a process. It is an object that its holder rewrites every second, each
 * time on condition that nobody else has. Whoever sees it stand still for a whole term may take it the same way. No two
 * clocks are compared. */
#pragma once

#include "runtime/storage/s3/send.h"

typedef struct df_s3_lease df_s3_lease;

/* NULL after a failure, which is DF_BAD_USAGE if another job has it. The arguments must outlive the lease. */
df_s3_lease *df_s3_lease_take(const df_s3_bucket *bucket, const char *key, const char *place, df_status *status);
/* Allows a request only while the lease is sure to be held. That of a NULL lease allows all. Any threads at once. */
df_s3_guard df_s3_lease_guard(df_s3_lease *lease);
void df_s3_lease_release(df_s3_lease *lease);
