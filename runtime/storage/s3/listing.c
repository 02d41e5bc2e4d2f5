#include "runtime/storage/s3/listing.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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

static bool has_text(const lister *self, const char *name, const char *wanted) {
    const char *text = df_xml_text(self->arena, self->page, name);
    return text && !strcmp(text, wanted);
}

static bool fetch_page(lister *self, const df_s3_request *request) {
    if (!df_s3_send(self->bucket, request, &self->reply, self->status)) return false;
    self->page = df_cursor_over(&self->reply.http.body);
    self->has_escaped_keys = has_text(self, "EncodingType", "url");
    self->has_more = has_text(self, "IsTruncated", "true");
    return true;
}

static bool cut_short(const lister *self, const df_s3_request *request) {
    return df_s3_fail(self->bucket, request, "the server has more to list, but does not say where", self->status);
}

static void unescape(char *text) {
    char *end = text;
    for (; *text; text++) {
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            *end++ = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        } else {
            *end++ = (char)(*text == '+' ? ' ' : *text);
        }
    }
    *end = '\0';
}

/* Keys are asked for escaped, because XML cannot carry all that a key may hold. */
static const char *key_in(const lister *self, df_cursor xml, const char *name) {
    char *key = df_xml_text(self->arena, xml, name);
    if (key && self->has_escaped_keys) unescape(key);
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
        token = df_xml_text(self->arena, self->page, "NextContinuationToken");
        if (!token || !*token) return cut_short(self, &request);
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
    for (const char *key = NULL, *upload_id = NULL;;) {
        df_s3_request request = {
            .method = "GET",
            .query = {{"encoding-type", "url"},
                      {"key-marker", key},
                      {"prefix", in_whole_bucket ? NULL : self->prefix},
                      {"upload-id-marker", upload_id},
                      {"uploads", ""}},
            .verb = "list the unfinished uploads in",
            .subject = self->prefix,
            .answer = "ListMultipartUploadsResult",
            .expected = {in_whole_bucket ? "AccessDenied" : NULL},
        };
        if (!fetch_page(self, &request)) return false;
        add_unfinished(self);
        if (!self->has_more) return true;
        key = key_in(self, self->page, "NextKeyMarker");
        upload_id = df_xml_text(self->arena, self->page, "NextUploadIdMarker");
        if (!key || !*key) return cut_short(self, &request);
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
