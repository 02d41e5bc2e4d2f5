/* Sends a request to S3, and again with back-off for as long as it fails in a way that may pass. Any threads at once.
 */
#pragma once

#include "runtime/storage/s3/request.h"

enum { DF_S3_ETAG_BYTES = 256 };

typedef struct df_s3_reply {
    df_http_reply http;
    const char *refusal; /* NULL after a success, or else one of the request's `expected` codes. */
    bool was_repeated;   /* An earlier try may have had its effect. */
} df_s3_reply;

/* Fails with DF_OUTSIDE, in words that hold no secret. The reply starts zeroed, and needs freeing either way. */
bool df_s3_send(const df_s3_bucket *bucket, const df_s3_request *request, df_s3_reply *reply, df_status *status);
bool df_s3_was_refused(const df_s3_reply *reply, const char *code);
void df_s3_copy_etag(char etag[DF_S3_ETAG_BYTES], const df_s3_reply *reply);
void df_s3_reply_free(df_s3_reply *reply);

/* For a request whose answer says nothing more. */
bool df_s3_do(const df_s3_bucket *bucket, const df_s3_request *request, df_status *status);
/* Fails as `send` does, for a cause that the caller has found. */
bool df_s3_fail(const df_s3_bucket *bucket, const df_s3_request *request, const char *cause, df_status *status);
