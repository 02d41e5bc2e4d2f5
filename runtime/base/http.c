#include "runtime/base/http.h"

#include <assert.h>
#include <ctype.h>
#include <curl/curl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "runtime/base/clock.h"
#include "runtime/base/shared_library.h"

/* Connecting includes finding the name, and a resolver waits 5 s for a server before it asks the next. */
enum { CONNECT_SECONDS = 15, SECOND = 1000000, SILENCE_MICROS = 30 * SECOND, RECEIVE_BYTES = 256 << 10 };
enum { HTTP_REQUEST_TIMEOUT = 408, HTTP_TOO_MANY_REQUESTS = 429, HTTP_NOT_IMPLEMENTED = 501 };
_Static_assert(DF_HTTP_TEXT_BYTES >= CURL_ERROR_SIZE, "libcurl writes into `trouble`");

typedef struct curl_calls {
    DF_FUNCTION(curl_, global_init);
    DF_FUNCTION(curl_, easy_init);
    DF_FUNCTION(curl_, easy_reset);
    DF_FUNCTION(curl_, easy_setopt);
    DF_FUNCTION(curl_, easy_perform);
    DF_FUNCTION(curl_, easy_getinfo);
    DF_FUNCTION(curl_, easy_strerror);
    DF_FUNCTION(curl_, slist_append);
    DF_FUNCTION(curl_, slist_free_all);
} curl_calls;

static const df_symbol symbols[] = {
    DF_SYMBOL(curl_calls, curl_, global_init),    DF_SYMBOL(curl_calls, curl_, easy_init),
    DF_SYMBOL(curl_calls, curl_, easy_reset),     DF_SYMBOL(curl_calls, curl_, easy_setopt),
    DF_SYMBOL(curl_calls, curl_, easy_perform),   DF_SYMBOL(curl_calls, curl_, easy_getinfo),
    DF_SYMBOL(curl_calls, curl_, easy_strerror),  DF_SYMBOL(curl_calls, curl_, slist_append),
    DF_SYMBOL(curl_calls, curl_, slist_free_all), {0},
};
static const char *const sonames[] = {"libcurl.so.4", "libcurl-gnutls.so.4", NULL};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static curl_calls curl;
static bool is_loaded;
static df_buffer idle_handles; /* CURL *, each with its open connections. */

bool df_http_load(const char *needed_for, df_status *status) {
    df_shared_library library = {needed_for, "libcurl4", sonames, symbols};
    pthread_mutex_lock(&lock);
    if (!is_loaded && df_shared_library_load(&library, &curl, status))
        is_loaded = curl.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
    bool loaded = is_loaded;
    pthread_mutex_unlock(&lock);
    return loaded || df_fail(status, DF_OUTSIDE, "%s needs libcurl, which failed to start", needed_for);
}

static CURL *take_handle(void) {
    CURL *handle = NULL;
    pthread_mutex_lock(&lock);
    if (idle_handles.size) memcpy(&handle, idle_handles.data + (idle_handles.size -= sizeof handle), sizeof handle);
    pthread_mutex_unlock(&lock);
    if (!handle && !(handle = curl.easy_init())) df_out_of_memory();
    return handle;
}

static void give_back(CURL *handle) {
    curl.easy_reset(handle);
    pthread_mutex_lock(&lock);
    df_buffer_append(&idle_handles, &handle, sizeof handle);
    pthread_mutex_unlock(&lock);
}

static size_t on_body(char *bytes, size_t size, size_t count, void *body) {
    df_buffer_append(body, bytes, size * count);
    return size * count;
}

static size_t on_header(char *line, size_t size, size_t count, void *headers) {
    size_t kept = size * count;
    while (kept && isspace((unsigned char)line[kept - 1])) kept--;
    df_buffer_printf(headers, "%.*s%c", (int)kept, line, '\0');
    return size * count;
}

const char *df_http_header(const df_http_reply *reply, const char *name) {
    size_t size = strlen(name);
    for (size_t at = 0; at < reply->headers.size; at += strlen(reply->headers.data + at) + 1) {
        const char *line = reply->headers.data + at;
        if (strncasecmp(line, name, size) == 0 && line[size] == ':')
            return line + size + 1 + strspn(line + size + 1, " \t");
    }
    return "";
}

typedef struct progress {
    const df_http_request *request;
    curl_off_t bytes;
    int64_t moved_at;
} progress;

/* libcurl's own limit is a byte a second, and S3 sends fewer while it completes a large upload. */
static int on_progress(void *context, curl_off_t to_receive, curl_off_t received, curl_off_t to_send, curl_off_t sent) {
    (void)to_receive, (void)to_send;
    progress *last = context;
    const df_http_request *request = last->request;
    if (received + sent != last->bytes) *last = (progress){request, received + sent, df_steady_clock()};
    int64_t silence = df_steady_clock() - last->moved_at;
    return silence >= SILENCE_MICROS && !(request->bears_silence && request->bears_silence(request->owner, silence));
}

void df_http_add_header(df_http_request *request, const char *name, const char *value) {
    size_t count = 0;
    while (request->headers[count].name) count++;
    assert(count + 1 < DF_HTTP_MOST_HEADERS);
    if (value) request->headers[count] = (df_http_field){name, value};
}

static struct curl_slist *header_lines(const df_http_request *request) {
    struct curl_slist *lines = curl.slist_append(NULL, "Expect:"); /* Saves a round trip for each part. */
    df_buffer line = {0};
    for (const df_http_field *header = request->headers; lines && header->name; header++) {
        line.size = 0;
        df_buffer_printf(&line, "%s: %s", header->name, header->value);
        lines = curl.slist_append(lines, line.data);
    }
    df_buffer_free(&line);
    if (!lines) df_out_of_memory();
    return lines;
}

static void set_request(CURL *handle, const df_http_request *request, const struct curl_slist *headers) {
    curl.easy_setopt(handle, CURLOPT_URL, request->url);
    curl.easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl.easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    curl.easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl.easy_setopt(handle, CURLOPT_USERAGENT, "dflow");
    if (request->certificates && *request->certificates)
        curl.easy_setopt(handle, CURLOPT_CAINFO, request->certificates);
    if (!request->body) return;
    curl.easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_size);
    curl.easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
}

static void set_reply(CURL *handle, df_http_reply *reply, progress *moved) {
    curl.easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl.easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl.easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    curl.easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl.easy_setopt(handle, CURLOPT_XFERINFODATA, moved);
    curl.easy_setopt(handle, CURLOPT_BUFFERSIZE, (long)RECEIVE_BYTES);
    curl.easy_setopt(handle, CURLOPT_ERRORBUFFER, reply->trouble);
    curl.easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl.easy_setopt(handle, CURLOPT_HEADERDATA, &reply->headers);
    curl.easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl.easy_setopt(handle, CURLOPT_WRITEDATA, &reply->body);
}

static bool is_hopeless(CURLcode result) {
    return result == CURLE_URL_MALFORMAT || result == CURLE_UNSUPPORTED_PROTOCOL ||
           result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE;
}

void df_http_exchange(const df_http_request *request, df_http_reply *reply) {
    reply->headers.size = reply->body.size = 0;
    *reply = (df_http_reply){.headers = reply->headers, .body = reply->body};
    progress moved = {request, .moved_at = df_steady_clock()};
    CURL *handle = take_handle();
    struct curl_slist *headers = header_lines(request);
    set_request(handle, request, headers);
    set_reply(handle, reply, &moved);
    CURLcode result = curl.easy_perform(handle);
    if (result == CURLE_OK) curl.easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply->status);
    give_back(handle);
    curl.slist_free_all(headers);

    if (result == CURLE_ABORTED_BY_CALLBACK)
        snprintf(reply->trouble, sizeof reply->trouble, "it was silent for %" PRId64 " s",
                 (df_steady_clock() - moved.moved_at) / SECOND);
    if (!*reply->trouble) snprintf(reply->trouble, sizeof reply->trouble, "%s", curl.easy_strerror(result));
    reply->is_hopeless = is_hopeless(result);
    *df_buffer_reserve(&reply->body, 0) = '\0';
}

bool df_http_may_pass(const df_http_reply *reply) {
    if (!reply->status) return !reply->is_hopeless;
    return reply->status == HTTP_REQUEST_TIMEOUT || reply->status == HTTP_TOO_MANY_REQUESTS ||
           (reply->status / 100 == 5 && reply->status != HTTP_NOT_IMPLEMENTED);
}

void df_http_reply_free(df_http_reply *reply) {
    df_buffer_free(&reply->headers);
    df_buffer_free(&reply->body);
}
