/* One HTTP exchange, through libcurl. Any threads at once; connections are kept for the life of the process. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/status.h>

enum { DF_HTTP_MOST_HEADERS = 10, DF_HTTP_TEXT_BYTES = 256 };

typedef struct df_http_field {
    const char *name, *value;
} df_http_field;

typedef struct df_http_request {
    const char *method, *url;
    df_http_field headers[DF_HTTP_MOST_HEADERS]; /* Up to the first without a name. */
    const void *body;                            /* NULL for a method that has none. */
    size_t body_size;
    const char *certificates; /* A file of those to trust. NULL or empty for the system's. */
    /* An exchange is given up when no byte has moved for 30 s, unless this asks to wait on. May be NULL. */
    bool (*bears_silence)(const void *owner, int64_t micros);
    const void *owner;
} df_http_request;

/* A zeroed reply is ready, and may be used again. */
typedef struct df_http_reply {
    long status; /* 0 if no whole answer came. Then `trouble` says why. */
    char trouble[DF_HTTP_TEXT_BYTES];
    bool is_hopeless;  /* The trouble will not pass by itself. */
    df_buffer headers; /* Each line ends in a zero byte. */
    df_buffer body;    /* A zero byte follows it. */
} df_http_reply;

/* Must succeed before an exchange. `needed_for` starts the message of a failure. */
bool df_http_load(const char *needed_for, df_status *status);
/* One without a value is left out. */
void df_http_add_header(df_http_request *request, const char *name, const char *value);
void df_http_exchange(const df_http_request *request, df_http_reply *reply);
/* Empty if the reply has none of that name. */
const char *df_http_header(const df_http_reply *reply, const char *name);
/* Whether a failure is of a kind that is worth another try. */
bool df_http_may_pass(const df_http_reply *reply);
void df_http_reply_free(df_http_reply *reply);
