#include "runtime/storage/s3/bucket.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *first_set(const char *name, const char *other) { return variable(name) ? name : other; }

/* These go into headers. A line end often comes along when one is read from a file. */
static bool read_word(df_s3_bucket *bucket, const char *name, const char **word, df_status *status) {
    const char *value = variable(name);
    if (!value) return true;
    for (const char *each = value; *each; each++)
        if (isspace((unsigned char)*each))
            return df_fail(status, DF_BAD_USAGE, "%s has a space or line end in it", name);
    *word = df_arena_printf(&bucket->arena, "%s", value);
    return true;
}

static bool read_credentials(df_s3_bucket *bucket, const char *place, df_status *status) {
    if (!read_word(bucket, "AWS_ACCESS_KEY_ID", &bucket->key_id, status) ||
        !read_word(bucket, "AWS_SECRET_ACCESS_KEY", &bucket->secret, status) ||
        !read_word(bucket, "AWS_SESSION_TOKEN", &bucket->session_token, status))
        return false;
    return (bucket->key_id && bucket->secret) ||
           df_fail(status, DF_BAD_USAGE,
                   "%s needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to be set; profiles and instance roles are "
                   "not read",
                   place);
}

static bool read_region(df_s3_bucket *bucket, df_status *status) {
    const char *name = first_set("AWS_REGION", "AWS_DEFAULT_REGION");
    bucket->region = "us-east-1";
    if (!read_word(bucket, name, &bucket->region, status)) return false;
    for (const char *each = bucket->region; *each; each++)
        if (!isalnum((unsigned char)*each) && !strchr("-_", *each))
            return df_fail(status, DF_BAD_USAGE, "%s is not the name of a region, such as eu-west-1", name);
    return true;
}

/* Amazon's certificates do not cover a host with more dots in it, and a host has no capitals or underscores. */
static void aim_at_amazon(df_s3_bucket *bucket) {
    df_arena *arena = &bucket->arena;
    const char *domain = strncmp(bucket->region, "cn-", 3) ? "amazonaws.com" : "amazonaws.com.cn";
    const char *service = df_arena_printf(arena, "s3.%s.%s", bucket->region, domain);
    bool fits_host = !bucket->name[strspn(bucket->name, "abcdefghijklmnopqrstuvwxyz0123456789-")];
    bucket->scheme = "https";
    bucket->host = fits_host ? df_arena_printf(arena, "%s.%s", bucket->name, service) : service;
    bucket->path = fits_host ? "" : df_arena_printf(arena, "/%s", bucket->name);
}

static bool aim_at(df_s3_bucket *bucket, const char *url) {
    bucket->scheme = !strncmp(url, "https://", 8) ? "https" : !strncmp(url, "http://", 7) ? "http" : NULL;
    if (!bucket->scheme || strpbrk(url, "@?#")) return false;
    const char *host = url + strlen(bucket->scheme) + strlen("://"), *path = strchrnul(host, '/');
    int path_size = (int)strlen(path);
    while (path_size && path[path_size - 1] == '/') path_size--;
    bucket->host = df_arena_text(&bucket->arena, host, (size_t)(path - host));
    bucket->path = df_arena_printf(&bucket->arena, "%.*s/%s", path_size, path, bucket->name);
    return path != host;
}

static bool read_endpoint(df_s3_bucket *bucket, df_status *status) {
    const char *name = first_set("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"), *url = NULL;
    if (!read_word(bucket, name, &url, status)) return false;
    if (!url) aim_at_amazon(bucket);
    return !url || aim_at(bucket, url) ||
           df_fail(status, DF_BAD_USAGE, "%s is not an address such as https://host or http://host:9000", name);
}

bool df_s3_bucket_open(df_s3_bucket *bucket, const char *place, const char **key, df_status *status) {
    *bucket = (df_s3_bucket){.certificates = variable("AWS_CA_BUNDLE")};
    df_s3_location location;
    if (!df_s3_location_parse(&bucket->arena, place, &location, status)) return false;
    bucket->name = location.bucket;
    *key = location.key;
    return read_credentials(bucket, place, status) && read_region(bucket, status) && read_endpoint(bucket, status);
}

void df_s3_bucket_close(df_s3_bucket *bucket) { df_arena_free(&bucket->arena); }
