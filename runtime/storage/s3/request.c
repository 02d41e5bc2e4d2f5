#include "runtime/storage/s3/request.h"

#include <nettle/base16.h>
#include <nettle/hmac.h>
#include <string.h>

#include "runtime/base/url.h"

#define ALGORITHM "AWS4-HMAC-SHA256"

typedef struct digest {
    uint8_t bytes[SHA256_DIGEST_SIZE];
} digest;

typedef struct signer {
    df_arena *arena;
    const df_s3_bucket *bucket;
    char day[sizeof "20130524"], instant[sizeof "20130524T000000Z"];
    const char *path, *query, *body_hash;
    df_http_request wire;
} signer;

static const char *hex(df_arena *arena, digest value) {
    char text[BASE16_ENCODE_LENGTH(sizeof value.bytes)];
    base16_encode_update(text, sizeof value.bytes, value.bytes);
    return df_arena_text(arena, text, sizeof text);
}

static digest hash(const void *bytes, size_t size) {
    struct sha256_ctx state;
    digest result;
    sha256_init(&state);
    if (size) sha256_update(&state, size, bytes);
    sha256_digest(&state, sizeof result.bytes, result.bytes);
    return result;
}

static digest keyed_hash(const void *key, size_t key_size, const char *text) {
    struct hmac_sha256_ctx state;
    digest result;
    hmac_sha256_set_key(&state, key_size, key);
    hmac_sha256_update(&state, strlen(text), (const uint8_t *)text);
    hmac_sha256_digest(&state, sizeof result.bytes, result.bytes);
    return result;
}

static const char *path_of(df_arena *arena, const df_s3_bucket *bucket, const char *key) {
    if (!key) return *bucket->path ? bucket->path : "/";
    return df_arena_printf(arena, "%s/%s", bucket->path, df_url_escape(arena, key, true));
}

static const char *query_of(df_arena *arena, const df_s3_request *request) {
    const char *query = "";
    for (size_t i = 0; i < DF_COUNT(request->query); i++) {
        df_http_field each = request->query[i];
        if (!each.value) continue;
        query = df_arena_printf(arena, "%s%s%s=%s", query, *query ? "&" : "", each.name,
                                df_url_escape(arena, each.value, false));
    }
    return query;
}

/* In order of name, as the signature wants them. */
static void add_signed_headers(signer *self, const df_s3_request *request) {
    df_http_add_header(&self->wire, "content-type", request->body ? "application/octet-stream" : NULL);
    df_http_add_header(&self->wire, "host", self->bucket->host);
    df_http_add_header(&self->wire, "if-match", request->if_match);
    df_http_add_header(&self->wire, "if-none-match", request->if_none_match);
    df_http_add_header(&self->wire, "range", request->range);
    df_http_add_header(&self->wire, "x-amz-content-sha256", self->body_hash);
    df_http_add_header(&self->wire, "x-amz-date", df_arena_printf(self->arena, "%s", self->instant));
    df_http_add_header(&self->wire, "x-amz-security-token", self->bucket->session_token);
}

static const char *signature_of(const signer *self, const char *scope, const char *canonical) {
    const char *text = df_arena_printf(self->arena, ALGORITHM "\n%s\n%s\n%s", self->instant, scope,
                                       hex(self->arena, hash(canonical, strlen(canonical))));
    const char *secret = df_arena_printf(self->arena, "AWS4%s", self->bucket->secret);
    const char *steps[] = {self->bucket->region, "s3", "aws4_request", text};
    digest key = keyed_hash(secret, strlen(secret), self->day);
    for (size_t i = 0; i < DF_COUNT(steps); i++) key = keyed_hash(key.bytes, sizeof key.bytes, steps[i]);
    return hex(self->arena, key);
}

static const char *authorization_of(const signer *self) {
    df_arena *arena = self->arena;
    const char *names = "", *lines = "";
    for (const df_http_field *header = self->wire.headers; header->name; header++) {
        names = df_arena_printf(arena, "%s%s%s", names, *names ? ";" : "", header->name);
        lines = df_arena_printf(arena, "%s%s:%s\n", lines, header->name, header->value);
    }
    const char *canonical = df_arena_printf(arena, "%s\n%s\n%s\n%s\n%s\n%s", self->wire.method, self->path, self->query,
                                            lines, names, self->body_hash);
    const char *scope = df_arena_printf(arena, "%s/%s/s3/aws4_request", self->day, self->bucket->region);
    return df_arena_printf(arena, ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=%s", self->bucket->key_id,
                           scope, names, signature_of(self, scope, canonical));
}

df_http_request df_s3_sign(df_arena *arena, const df_s3_bucket *bucket, const df_s3_request *request, time_t now) {
    signer self = {
        .arena = arena,
        .bucket = bucket,
        .path = path_of(arena, bucket, request->key),
        .query = query_of(arena, request),
        .body_hash = hex(arena, hash(request->body, request->body_size)),
        .wire = {request->method, .body = request->body, request->body_size, bucket->certificates},
    };
    struct tm utc;
    gmtime_r(&now, &utc);
    strftime(self.day, sizeof self.day, "%Y%m%d", &utc);
    strftime(self.instant, sizeof self.instant, "%Y%m%dT%H%M%SZ", &utc);
    self.wire.url = df_arena_printf(arena, "%s://%s%s%s%s", bucket->scheme, bucket->host, self.path,
                                    *self.query ? "?" : "", self.query);
    add_signed_headers(&self, request);
    df_http_add_header(&self.wire, "authorization", authorization_of(&self));
    return self.wire;
}
