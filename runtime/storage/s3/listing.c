#include "runtime/storage/s3/listing.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/url.h"
#include "runtime/storage/objects.h"
#include "runtime/storage/s3/send.h"
#include "runtime/storage/s3/xml.h"

typedef struct lister {
    const df_s3_bucket *bucket;
    const char *prefix;
    df_arena *arena;
    df_buffer *found;
    df_status *status;
    df_s3_reply reply;
    df_cursor page;
    bool has_escaped_keys, has_more;
} lister;

static bool is_same(const char *one, const char *other) { return !strcmp(one ? one : "", other ? other : ""); }

static bool fetch_page(lister *self, const df_s3_request *request) {
    if (!df_s3_send(self->bucket, request, &self->reply, self->status)) return false;
    self->page = df_cursor_over(&self->reply.http.body);
    self->has_escaped_keys = is_same(df_xml_text(self->arena, self->page, "EncodingType"), "url");
    self->has_more = is_same(df_xml_text(self->arena, self->page, "IsTruncated"), "true");
    return true;
}

static bool cut_short(const lister *self, const df_s3_request *request) {
    return df_s3_fail(self->bucket, request, "the server has more to list, but does not say where", self->status);
}

/* Keys are asked for escaped, because XML cannot carry all that a key may hold. */
static const char *key_in(const lister *self, df_cursor xml, const char *name) {
    char *key = df_xml_text(self->arena, xml, name);
    if (!key || !self->has_escaped_keys) return key;
    for (char *plus = key; (plus = strchr(plus, '+'));) *plus = ' ';
    df_url_unescape(key);
    return key;
}

static bool is_wanted(const lister *self, const char *key) {
    return key && !strncmp(key, self->prefix, strlen(self->prefix));
}

static void add_objects(lister *self) {
    for (df_cursor rest = self->page, entry; df_xml_next(&rest, "Contents", &entry);) {
        const char *key = key_in(self, entry, "Key"), *size = df_xml_text(self->arena, entry, "Size");
        if (!is_wanted(self, key) || !size) continue;
        df_buffer_append(self->found, &(df_object){key, strtoull(size, NULL, 10)}, sizeof(df_object));
    }
}

static bool list_objects(lister *self) {
    for (const char *token = NULL;;) {
        df_s3_request request = {
            .method = "GET",
            .query = {{"continuation-token", token},
                      {"encoding-type", "url"},
                      {"list-type", "2"},
                      {"prefix", self->prefix}},
            .verb = "list",
            .subject = self->prefix,
            .answer = "ListBucketResult",
        };
        if (!fetch_page(self, &request)) return false;
        add_objects(self);
        if (!self->has_more) return true;
        const char *next = df_xml_text(self->arena, self->page, "NextContinuationToken");
        if (!next || !*next || is_same(next, token)) return cut_short(self, &request);
        token = next;
    }
}

bool df_s3_list_objects(const df_s3_bucket *bucket, const char *prefix, df_arena *arena, df_objects *objects,
                        df_status *status) {
    df_buffer found = {0};
    lister self = {bucket, prefix, arena, &found, .status = status};
    bool listed = list_objects(&self);
    df_s3_reply_free(&self.reply);
    *objects = df_objects_sorted(arena, &found);
    return listed;
}

static void add_unfinished(lister *self) {
    for (df_cursor rest = self->page, entry; df_xml_next(&rest, "Upload", &entry);) {
        df_s3_unfinished upload = {key_in(self, entry, "Key"), df_xml_text(self->arena, entry, "UploadId")};
        if (is_wanted(self, upload.key) && upload.upload_id) df_buffer_append(self->found, &upload, sizeof upload);
    }
}

static bool list_unfinished(lister *self, bool in_whole_bucket) {
    for (df_s3_unfinished last = {0};;) {
        df_s3_request request = {
            .method = "GET",
            .query = {{"encoding-type", "url"},
                      {"key-marker", last.key},
                      {"prefix", in_whole_bucket ? NULL : self->prefix},
                      {"upload-id-marker", last.upload_id},
                      {"uploads", ""}},
            .verb = "list the unfinished uploads in",
            .subject = self->prefix,
            .answer = "ListMultipartUploadsResult",
            .expected = {in_whole_bucket ? "AccessDenied" : NULL},
        };
        if (!fetch_page(self, &request)) return false;
        add_unfinished(self);
        if (!self->has_more) return true;
        df_s3_unfinished next = {key_in(self, self->page, "NextKeyMarker"),
                                 df_xml_text(self->arena, self->page, "NextUploadIdMarker")};
        if (!next.key || !*next.key || (is_same(next.key, last.key) && is_same(next.upload_id, last.upload_id)))
            return cut_short(self, &request);
        last = next;
    }
}

/* MinIO takes the prefix for a whole key and so finds nothing, but without one it lists all. */
bool df_s3_list_unfinished(const df_s3_bucket *bucket, const char *prefix, df_arena *arena, df_buffer *found,
                           df_status *status) {
    lister self = {bucket, prefix, arena, found, .status = status};
    size_t before = found->size;
    bool listed = list_unfinished(&self, false) && (found->size > before || !*prefix || list_unfinished(&self, true));
    df_s3_reply_free(&self.reply);
    return listed;
}
