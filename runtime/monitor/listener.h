/* The socket of `--http`. */
#pragma once

#include <dflow/status.h>

enum { DF_MOST_HOST_BYTES = 256 };

typedef struct df_listener {
    int descriptor;
    bool is_loopback;
    char host[DF_MOST_HOST_BYTES]; /* As it was given. */
} df_listener;

#define DF_NO_LISTENER ((df_listener){.descriptor = -1})

/* `address` is PORT, :PORT, HOST:PORT or [IPV6]:PORT. It tells the journal where it listens. */
bool df_listener_open(df_listener *listener, const char *address, df_status *status);
void df_listener_close(df_listener *listener);

/* Whether to answer a request with that Host header, or with none. A web page from elsewhere can reach loopback by a
 * name of its own, and the header is all that gives it away. */
bool df_listener_admits(const df_listener *listener, const char *host_header);
