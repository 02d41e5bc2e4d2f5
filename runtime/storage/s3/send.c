#include "runtime/storage/s3/send.h"

#include <stdio.h>
#include <string.h>

#include "runtime/base/random.h"
#include "runtime/storage/s3/xml.h"
#include "runtime/storage/uptime.h"

enum { MOST_TRIES = 8, FIRST_PAUSE_MILLIS = 100, PATIENCE_MILLIS = 60000 };

typedef struct known_error {
    const char *code;
    const char *meaning; /* NULL if it may pass by itself. */
} known_error;

static const known_error known_errors[] = {
    {"NoSuchBucket", "there is no such bucket"},
    {"NoSuchKey", "there is no such object"},
    {"InvalidAccessKeyId", "the server does not know the key in AWS_ACCESS_KEY_ID"},
    {"SignatureDoesNotMatch", "AWS_SECRET_ACCESS_KEY is not the secret of AWS_ACCESS_KEY_ID"},
    {"InvalidToken", "the server does not accept AWS_SESSION_TOKEN"},
    {"InvalidTokenId", "the server does not accept AWS_SESSION_TOKEN"},
    {"ExpiredToken", "AWS_SESSION_TOKEN has expired"},
    {"AccessDenied", "these credentials are not allowed to"},
    {"RequestTimeTooSkewed", "this machine's clock is too far from the server's"},
    {"PreconditionFailed", "it was replaced while it was being read"},
    {"InvalidRange", "it is shorter than expected"},
    {"InternalError", NULL},
    {"ServiceUnavailable", NULL},
    {"SlowDown", NULL},
    {"Throttling", NULL},
    {"ThrottlingException", NULL},
    {"RequestTimeout", NULL},
    {"PriorRequestNotComplete", NULL},
    {"BadDigest", NULL}, /* This and the next are for a body that was damaged on its way. */
    {"XAmzContentSHA256Mismatch", NULL},
    {"OperationAborted", NULL},
    {"ConditionalRequestConflict", NULL},
};

static const known_error *look_up(const char *code) {
    for (size_t i = 0; code && i < DF_COUNT(known_errors); i++)
        if (!strcmp(code, known_errors[i].code)) return &known_errors[i];
    return NULL;
}

/* S3 may send status 200 before it knows the outcome, and an error after it. */
static bool is_success(df_arena *arena, const df_s3_request *request, const df_http_reply *http) {
    if (http->status / 100 != 2) return false;
    return !request->answer || strstr(http->body.data, df_arena_printf(arena, "</%s>", request->answer));
}

static const char *expected(const df_s3_request *request, const char *code) {
    for (size_t i = 0; code && i < DF_COUNT(request->expected); i++)
        if (request->expected[i] && !strcmp(code, request->expected[i])) return request->expected[i];
    return NULL;
}

static bool may_pass(const df_http_reply *http, const char *code) {
    const known_error *known = look_up(code);
    if (known) return !known->meaning;
    return http->status / 100 == 2 ? !code : df_http_may_pass(http);
}

/* A server may quote the request back. */
static bool has_secret(const df_s3_bucket *bucket, const char *text) {
    return strstr(text, bucket->secret) || (bucket->session_token && strstr(text, bucket->session_token));
}

static const char *cause_of(df_arena *arena, const df_s3_bucket *bucket, const df_http_reply *http, const char *code) {
    if (!http->status) return df_arena_printf(arena, "no answer from %s: %s", bucket->host, http->trouble);
    const known_error *known = look_up(code);
    if (known && known->meaning) return df_arena_printf(arena, "%s (%s)", known->meaning, code);
    const char *region = df_http_header(http, "x-amz-bucket-region");
    if (!known && *region && strcmp(region, bucket->region) != 0)
        return df_arena_printf(arena, "the bucket is not in %s; set AWS_REGION=%s", bucket->region, region);
    if (!code) return df_arena_printf(arena, "%s answered with status %ld, not as S3 does", bucket->host, http->status);
    const char *message = df_xml_text(arena, df_cursor_over(&http->body), "Message");
    if (!message || has_secret(bucket, message)) message = "the server refused";
    return df_arena_printf(arena, "%s (%s)", message, code);
}

/* Half of the pause is chance, so that threads that failed together do not come back together. */
static void back_off(int tries) {
    uint64_t half = (uint64_t)FIRST_PAUSE_MILLIS << (tries - 1) >> 1;
    df_sleep_millis((int64_t)(half + df_random_bits() % half));
}

static bool send_in(df_arena *arena, const df_s3_bucket *bucket, const df_s3_request *request, df_s3_reply *reply,
                    df_status *status) {
    int64_t give_up_at = df_uptime_millis() + PATIENCE_MILLIS;
    for (int tries = 1;; tries++) {
        if (request->guard.allows && !request->guard.allows(request->guard.owner, status)) return false;
        df_http_request wire = df_s3_sign(arena, bucket, request, time(NULL));
        df_http_exchange(&wire, &reply->http);
        reply->was_repeated = tries > 1;
        if (is_success(arena, request, &reply->http)) return true;
        const char *code = reply->http.status ? df_xml_text(arena, df_cursor_over(&reply->http.body), "Code") : NULL;
        reply->refusal = expected(request, code);
        if (reply->refusal) return true;

        const char *cause = cause_of(arena, bucket, &reply->http, code);
        if (request->is_tried_once || !may_pass(&reply->http, code)) return df_s3_fail(bucket, request, cause, status);
        if (tries == MOST_TRIES || df_uptime_millis() > give_up_at)
            return df_s3_fail(bucket, request, df_arena_printf(arena, "%s; tried %d times", cause, tries), status);
        back_off(tries);
    }
}

bool df_s3_send(const df_s3_bucket *bucket, const df_s3_request *request, df_s3_reply *reply, df_status *status) {
    df_arena arena = {0};
    reply->refusal = NULL;
    bool answered = df_http_load("S3", status) && send_in(&arena, bucket, request, reply, status);
    df_arena_free(&arena);
    return answered;
}

bool df_s3_was_refused(const df_s3_reply *reply, const char *code) {
    return reply->refusal && !strcmp(reply->refusal, code);
}

void df_s3_copy_etag(char etag[DF_S3_ETAG_BYTES], const df_s3_reply *reply) {
    snprintf(etag, DF_S3_ETAG_BYTES, "%s", df_http_header(&reply->http, "etag"));
}

void df_s3_reply_free(df_s3_reply *reply) { df_http_reply_free(&reply->http); }

bool df_s3_do(const df_s3_bucket *bucket, const df_s3_request *request, df_status *status) {
    df_s3_reply reply = {0};
    bool done = df_s3_send(bucket, request, &reply, status);
    df_s3_reply_free(&reply);
    return done;
}

bool df_s3_fail(const df_s3_bucket *bucket, const df_s3_request *request, const char *cause, df_status *status) {
    return df_fail(status, DF_OUTSIDE, "cannot %s s3://%s/%s: %s", request->verb, bucket->name,
                   request->subject ? request->subject : request->key, cause);
}
