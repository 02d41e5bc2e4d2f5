#include "runtime/storage/s3/download.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HTTP_PARTIAL_CONTENT = 206, RANGE_BYTES = 64 };

static df_s3_request request_for(const char *key, uint64_t offset, size_t size, char range[RANGE_BYTES]) {
    snprintf(range, RANGE_BYTES, "bytes=%" PRIu64 "-%" PRIu64, offset, offset + size - 1);
    return (df_s3_request){.method = "GET", .key = key, .range = range, .verb = "read"};
}

static void take_body(df_s3_reply *reply, df_buffer *bytes) {
    if (bytes->data) {
        df_buffer_append(bytes, reply->http.body.data, reply->http.body.size);
    } else {
        *bytes = reply->http.body;
        reply->http.body = (df_buffer){0};
    }
}

/* An empty object has no range at all, so S3 refuses any with InvalidRange. */
bool df_s3_exists(const df_s3_bucket *bucket, const char *key, bool *exists, df_status *status) {
    df_s3_request request = {
        .method = "GET",
        .key = key,
        .range = "bytes=0-0",
        .verb = "read",
        .expected = {"InvalidRange", "NoSuchKey", "AccessDenied"},
    };
    df_s3_reply reply = {0};
    bool answered = df_s3_send(bucket, &request, &reply, status);
    *exists = answered && (!reply.refusal || df_s3_was_refused(&reply, "InvalidRange"));
    df_s3_reply_free(&reply);
    return answered;
}

static df_s3_version version_in(const df_s3_reply *reply) {
    const char *total = strchr(df_http_header(&reply->http, "content-range"), '/');
    df_s3_version version = {.size = total ? strtoull(total + 1, NULL, 10) : reply->http.body.size};
    df_s3_copy_etag(version.etag, reply);
    return version;
}

static bool wrong_range(const df_s3_bucket *bucket, const df_s3_request *request, df_status *status) {
    return df_s3_fail(bucket, request, "the server did not send the range that was asked for", status);
}

bool df_s3_read_start(const df_s3_bucket *bucket, const char *key, size_t most, df_buffer *bytes,
                      df_s3_version *version, df_status *status) {
    char range[RANGE_BYTES];
    df_s3_request request = request_for(key, 0, most, range);
    request.expected[0] = "InvalidRange";
    df_s3_reply reply = {0};
    bool done = df_s3_send(bucket, &request, &reply, status);
    *version = (df_s3_version){0};
    if (done && !reply.refusal) {
        *version = version_in(&reply);
        done = reply.http.body.size == (version->size < most ? version->size : most) ||
               wrong_range(bucket, &request, status);
        if (done) take_body(&reply, bytes);
    }
    df_s3_reply_free(&reply);
    return done;
}

bool df_s3_read(const df_s3_bucket *bucket, const char *key, const df_s3_version *version, uint64_t offset, size_t size,
                df_buffer *bytes, df_status *status) {
    if (!size) return true;
    char range[RANGE_BYTES];
    df_s3_request request = request_for(key, offset, size, range);
    if (version && *version->etag) request.if_match = version->etag;
    df_s3_reply reply = {0};
    df_buffer_reserve(&reply.http.body, size);
    bool done = df_s3_send(bucket, &request, &reply, status);
    if (done && reply.http.body.size < size) done = df_s3_fail(bucket, &request, "it is shorter than expected", status);
    if (done && (reply.http.body.size > size || (offset && reply.http.status != HTTP_PARTIAL_CONTENT)))
        done = wrong_range(bucket, &request, status);
    if (done) take_body(&reply, bytes);
    df_s3_reply_free(&reply);
    return done;
}
