/* A ticket is the time of the start, the upload's id and the ETag of each part, with spaces between. */
#include "runtime/storage/s3/multipart.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/files.h"
#include "runtime/base/log.h"
#include "runtime/storage/s3/download.h"
#include "runtime/storage/s3/xml.h"

/* S3 takes 10,000 parts, of 5 MiB to 5 GiB. Doubling keeps them small and still reaches its largest object. */
enum { FIRST_PART_BYTES = 8 << 20, PARTS_PER_DOUBLING = 1000 };
/* No server drops an unfinished upload by itself sooner, unless it is set up to. */
enum { SAFE_AGE_SECONDS = 23 * 60 * 60 };

void df_s3_multipart_init(df_s3_multipart *upload, const df_s3_bucket *bucket, const char *key) {
    *upload = (df_s3_multipart){.bucket = bucket};
    upload->key = df_arena_printf(&upload->arena, "%s", key);
}

static bool is_sound(const df_s3_multipart *upload, df_status *status) {
    return !upload->failure.code || df_fail(status, upload->failure.code, "%s", upload->failure.message);
}

static bool start(df_s3_multipart *upload) {
    if (upload->id) return true;
    df_s3_request request = {
        .method = "POST",
        .key = upload->key,
        .query = {{"uploads", ""}},
        .body = "",
        .verb = "write",
        .answer = "InitiateMultipartUploadResult",
    };
    df_s3_reply reply = {0};
    upload->started = time(NULL);
    if (df_s3_send(upload->bucket, &request, &reply, &upload->failure))
        upload->id = df_xml_text(&upload->arena, df_cursor_over(&reply.http.body), "UploadId");
    df_s3_reply_free(&reply);
    return upload->id || df_s3_fail(upload->bucket, &request, "the server gave the upload no id", &upload->failure);
}

bool df_s3_multipart_start(df_s3_multipart *upload, df_status *status) {
    return start(upload) || is_sound(upload, status);
}

static void send_part(df_s3_multipart *upload) {
    if (upload->failure.code || !start(upload)) return;
    const char *number = df_arena_printf(&upload->arena, "%" PRIu32, ++upload->part_count);
    df_s3_request request = {
        .method = "PUT",
        .key = upload->key,
        .query = {{"partNumber", number}, {"uploadId", upload->id}},
        .body = upload->part.size ? upload->part.data : "",
        .body_size = upload->part.size,
        .verb = "write",
    };
    df_s3_reply reply = {0};
    if (df_s3_send(upload->bucket, &request, &reply, &upload->failure))
        df_buffer_printf(&upload->etags, " %s", df_http_header(&reply.http, "etag"));
    df_s3_reply_free(&reply);
    upload->part.size = 0;
}

bool df_s3_multipart_write(df_s3_multipart *upload, const void *bytes, size_t size, df_status *status) {
    for (size_t done = 0; done < size && !upload->failure.code;) {
        size_t room = ((size_t)FIRST_PART_BYTES << upload->part_count / PARTS_PER_DOUBLING) - upload->part.size;
        size_t taken = size - done < room ? size - done : room;
        df_buffer_append(&upload->part, (const char *)bytes + done, taken);
        done += taken;
        if (taken == room) send_part(upload);
    }
    return is_sound(upload, status);
}

bool df_s3_multipart_seal(df_s3_multipart *upload, df_buffer *ticket, df_status *status) {
    if (upload->part.size || !upload->part_count) send_part(upload);
    if (!is_sound(upload, status)) return false;
    df_buffer_printf(ticket, "%lld %s%s", (long long)upload->started, upload->id, upload->etags.data);
    return true;
}

static df_s3_request abort_request(const char *key, const char *id) {
    return (df_s3_request){
        .method = "DELETE",
        .key = key,
        .query = {{"uploadId", id}},
        .verb = "drop an unfinished upload of",
        .expected = {"NoSuchUpload"},
    };
}

void df_s3_multipart_cancel(df_s3_multipart *upload) {
    if (!upload->id) return;
    df_s3_request request = abort_request(upload->key, upload->id);
    request.is_tried_once = true;
    df_status ignored = {0};
    df_s3_do(upload->bucket, &request, &ignored);
    df_status_clear(&ignored);
    upload->id = NULL;
}

bool df_s3_abort(const df_s3_bucket *bucket, const char *key, const char *id, df_s3_guard guard, df_status *status) {
    df_s3_request request = abort_request(key, id);
    request.guard = guard;
    return df_s3_do(bucket, &request, status);
}

void df_s3_multipart_free(df_s3_multipart *upload) {
    df_status_clear(&upload->failure);
    df_buffer_free(&upload->part);
    df_buffer_free(&upload->etags);
    df_arena_free(&upload->arena);
}

static df_buffer list_of_parts(char *etags) {
    df_buffer xml = {0};
    df_buffer_append_text(&xml, "<CompleteMultipartUpload xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">");
    for (int number = 1; etags; number++)
        df_buffer_printf(&xml, "<Part><PartNumber>%d</PartNumber><ETag>%s</ETag></Part>", number, strsep(&etags, " "));
    df_buffer_append_text(&xml, "</CompleteMultipartUpload>");
    return xml;
}

static bool warn_if_gone(const df_s3_bucket *bucket, const char *key, df_status *status) {
    bool exists;
    if (!df_s3_exists(bucket, key, &exists, status)) return false;
    if (!exists)
        df_say(df_process_log, DF_WARNING,
               "s3://%s/%s is gone, and so is its upload; unless the object was taken away, the upload expired or "
               "was aborted, and its contents are lost",
               bucket->name, key);
    return true;
}

/* An upload that was dropped looks just like one that was completed and whose object was then taken away. */
bool df_s3_complete(const df_s3_bucket *bucket, const char *key, const char *ticket, bool is_first_time,
                    df_s3_guard guard, df_status *status) {
    char *words = df_copy_text(ticket), *rest = words;
    time_t age = time(NULL) - strtoll(strsep(&rest, " "), NULL, 10);
    const char *id = strsep(&rest, " ");
    df_buffer parts = list_of_parts(rest);
    df_s3_request request = {
        .method = "POST",
        .key = key,
        .query = {{"uploadId", id}},
        .body = parts.data,
        .body_size = parts.size,
        .verb = "write",
        .answer = "CompleteMultipartUploadResult",
        .expected = {"NoSuchUpload"},
        .guard = guard,
    };
    df_s3_reply reply = {0};
    bool done = rest ? df_s3_send(bucket, &request, &reply, status)
                     : df_s3_fail(bucket, &request, "it was not prepared for S3", status);
    if (reply.refusal && is_first_time && !reply.was_repeated)
        done = df_s3_fail(bucket, &request, "something else dropped the upload, and its contents are lost", status);
    else if (reply.refusal && (is_first_time || age > SAFE_AGE_SECONDS))
        done = warn_if_gone(bucket, key, status);
    df_s3_reply_free(&reply);
    df_buffer_free(&parts);
    df_free(words);
    return done;
}

bool df_s3_multipart_finish(df_s3_multipart *upload, df_status *status) {
    df_buffer ticket = {0};
    bool done = df_s3_multipart_seal(upload, &ticket, status) &&
                df_s3_complete(upload->bucket, upload->key, ticket.data, true, (df_s3_guard){0}, status);
    if (done) upload->id = NULL;
    df_buffer_free(&ticket);
    return done;
}
