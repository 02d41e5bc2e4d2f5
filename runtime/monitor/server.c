#include "runtime/monitor/server.h"

#include <errno.h>
#include <microhttpd.h>
#include <string.h>

#include "runtime/base/shared_library.h"
#include "runtime/base/threads.h"
#include "runtime/monitor/assets.h"

enum { MOST_CONNECTIONS = 256, IDLE_SECONDS = 30 };

#define FUNCTIONS(EACH)               \
    EACH(start_daemon)                \
    EACH(quiesce_daemon)              \
    EACH(stop_daemon)                 \
    EACH(lookup_connection_value)     \
    EACH(create_response_from_buffer) \
    EACH(add_response_header)         \
    EACH(queue_response)              \
    EACH(destroy_response)

#define DECLARE(name) DF_FUNCTION(MHD_, name);
#define SYMBOL(name) DF_SYMBOL(struct calls, MHD_, name),

static struct calls { FUNCTIONS(DECLARE) } mhd;

bool df_server_load(df_status *status) {
    static const df_symbol symbols[] = {FUNCTIONS(SYMBOL){0}};
    static const char *const sonames[] = {"libmicrohttpd.so.12", NULL};
    static bool is_loaded;
    return df_shared_library_load_once(&(df_shared_library){"`--http`", "libmicrohttpd12", sonames, symbols}, &mhd,
                                       &is_loaded, status);
}

#define PLAIN "text/plain; charset=utf-8"

static const struct route {
    const char *path, *type;
    const char *text; /* Or NULL, if it is written from the view. */
    df_view_writer *write;
} routes[] = {
    {"/", "text/html; charset=utf-8", .text = df_page_html},
    {"/status.css", "text/css; charset=utf-8", .text = df_page_css},
    {"/status.js", "text/javascript; charset=utf-8", .text = df_page_js},
    {"/status.json", "application/json", .write = df_write_status},
    {"/metrics", "text/plain; version=0.0.4; charset=utf-8", .write = df_write_metrics},
    {"/healthz", PLAIN, .text = "ok\n"},
};

static enum MHD_Result reply(struct MHD_Connection *connection, unsigned code, const char *type, const char *text) {
    const char *const headers[][2] = {
        {"Content-Type", type},
        {"Allow", "GET, HEAD"},
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Content-Security-Policy", "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"},
    };
    struct MHD_Response *response = mhd.create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY);
    if (!response) return MHD_NO;
    for (size_t i = 0; i < DF_COUNT(headers); i++) mhd.add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = mhd.queue_response(connection, code, response);
    mhd.destroy_response(response);
    return result;
}

static enum MHD_Result follow(const df_server *server, struct MHD_Connection *connection, const struct route *route) {
    if (route->text) return reply(connection, MHD_HTTP_OK, route->type, route->text);
    df_buffer text = {0};
    server->show(server->context, route->write, &text);
    df_buffer_append(&text, "", 1);
    enum MHD_Result result = reply(connection, MHD_HTTP_OK, route->type, text.data);
    df_buffer_free(&text);
    return result;
}

/* It is called for a request's head, for each part of any body, and at its end. An earlier reply closes the connection.
 */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path, const char *method,
                              const char *version, const char *body, size_t *body_size, void **has_head) {
    (void)version, (void)body;
    const df_server *server = context;
    if (!df_listener_admits(server->listener, mhd.lookup_connection_value(connection, MHD_HEADER_KIND, "Host")))
        return reply(connection, MHD_HTTP_FORBIDDEN, PLAIN, "On loopback, this answers only to localhost.\n");
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
        return reply(connection, MHD_HTTP_METHOD_NOT_ALLOWED, PLAIN, "This is read-only.\n");
    if (!*has_head || *body_size) {
        *has_head = context;
        *body_size = 0;
        return MHD_YES;
    }
    for (const struct route *route = routes; route < routes + DF_COUNT(routes); route++)
        if (strcmp(route->path, path) == 0) return follow(server, connection, route);
    return reply(connection, MHD_HTTP_NOT_FOUND, PLAIN, "There are /, /metrics, /healthz and /status.json.\n");
}

bool df_server_start(df_server *server, df_status *status) {
    if (!df_server_load(status)) return false;
    sigset_t before;
    df_block_stop_signals(&before); /* The library starts a thread. */
    server->daemon = mhd.start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer, server,
                                      MHD_OPTION_LISTEN_SOCKET, server->listener->descriptor,
                                      MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
                                      MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return server->daemon || df_fail(status, DF_OUTSIDE, "cannot serve HTTP: %s", strerror(errno));
}

/* Quiescing takes the socket back, which a supervisor shares and needs for the next start. */
void df_server_stop(df_server *server) {
    if (!server->daemon) return;
    mhd.quiesce_daemon(server->daemon);
    mhd.stop_daemon(server->daemon);
    server->daemon = NULL;
}
