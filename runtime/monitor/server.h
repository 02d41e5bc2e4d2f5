/* Answers HTTP on a thread of its own, with libmicrohttpd, which is loaded on first use. It changes nothing in the job.
 */
#pragma once

#include "runtime/monitor/listener.h"
#include "runtime/monitor/view.h"

typedef void df_view_writer(df_buffer *text, const df_view *view);

typedef struct df_server {
    const df_listener *listener;
    /* Has `write` called with the present view. */
    void (*show)(void *context, df_view_writer *write, df_buffer *text);
    void *context;
    struct MHD_Daemon *daemon;
} df_server;

/* So that a missing library shows before anything else is done. */
bool df_server_load(df_status *status);
/* The first three members are the caller's to set. */
bool df_server_start(df_server *server, df_status *status);
/* Also if it never started. The listener stays open. */
void df_server_stop(df_server *server);
