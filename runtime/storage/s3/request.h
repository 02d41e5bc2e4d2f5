/* A request to S3, and its form on the wire, signed with Signature Version 4. libcurl could sign it, but what it takes
 * for canonical changes from one release to the next. */
#pragma once

#include <time.h>

#include "runtime/base/http.h"
#include "runtime/storage/s3/bucket.h"

enum { DF_S3_MOST_PARAMETERS = 5, DF_S3_MOST_EXPECTED = 3 };

/* Asked before every try, so that no retry outlives the right to make the request. */
typedef struct df_s3_guard {
    bool (*allows)(void *owner, df_status *status);
    void *owner;
} df_s3_guard;

typedef struct df_s3_request {
    const char *method;
    const char *key;                            /* NULL for the bucket itself. */
    df_http_field query[DF_S3_MOST_PARAMETERS]; /* In order of name. Those without a value are left out. */
    const char *if_match, *if_none_match, *range;
    const void *body; /* NULL for a method that has none. */
    size_t body_size;

    const char *verb, *subject; /* For "cannot VERB s3://bucket/SUBJECT". The subject defaults to `key`. */
    const char *answer;         /* The XML element of a success, if status 200 does not prove one. */
    const char *expected[DF_S3_MOST_EXPECTED]; /* Error codes that the caller deals with. */
    bool is_tried_once;
    df_s3_guard guard;
} df_s3_request;

df_http_request df_s3_sign(df_arena *arena, const df_s3_bucket *bucket, const df_s3_request *request, time_t now);
