/* `fromSocket`: what a TCP server sends, until it closes the connection. */
#include <errno.h>
#include <inttypes.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/connectors/input/text_split.h"

enum { CONNECT_MILLISECONDS = 10000 };

static int await_connection(int descriptor) {
    int ready =
        TEMP_FAILURE_RETRY(poll(&(struct pollfd){.fd = descriptor, .events = POLLOUT}, 1, CONNECT_MILLISECONDS));
    int error = ETIMEDOUT;
    if (ready < 0 || (ready && getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}) != 0))
        return errno;
    return error;
}

/* Returns a descriptor, or -1 with the cause in `*error`. */
static int connect_to(const struct addrinfo *address, int *error) {
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    *error = descriptor < 0 || connect(descriptor, address->ai_addr, address->ai_addrlen) != 0 ? errno : 0;
    if (*error == EINPROGRESS) *error = await_connection(descriptor);
    if (*error && descriptor >= 0) close(descriptor);
    if (*error) return -1;
    /* So that a peer that has vanished is in the end a failure, and not mere silence. */
    setsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    return descriptor;
}

static int connect_by_name(const char *host, const char *port, df_status *status) {
    struct addrinfo *addresses;
    int error = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses), descriptor = -1;
    if (error) {
        df_fail(status, DF_OUTSIDE, "cannot find the host %s: %s", host, gai_strerror(error));
        return -1;
    }
    for (const struct addrinfo *each = addresses; each && descriptor < 0; each = each->ai_next)
        descriptor = connect_to(each, &error);
    freeaddrinfo(addresses);
    if (descriptor < 0) df_fail(status, DF_OUTSIDE, "cannot connect to %s:%s: %s", host, port, strerror(error));
    return descriptor;
}

static const char *port_of(const df_source_plan *plan, df_arena *arena) {
    return df_arena_printf(arena, "%" PRId64, *DF_SETTING(plan->settings, "port", DF_INT, int64_t));
}

static bool list_socket(const df_source_plan *plan, df_arena *arena, df_listing *splits, df_status *status) {
    char *host = df_settings_text(plan->settings, "host", status);
    if (!host) return false;
    *splits = (df_listing){DF_NEW(arena, const char *), 1};
    splits->paths[0] = df_arena_printf(arena, "%s:%s", host, port_of(plan, arena));
    df_free(host);
    return true;
}

static void *open_socket(const df_split_request *request, df_status *status) {
    const char *colon = strrchr(request->name, ':');
    char *host = df_settings_text(request->plan->settings, "host", status);
    int descriptor = connect_by_name(host, colon + 1, status);
    df_free(host);
    if (descriptor < 0) return NULL;
    df_stored_input stored;
    df_stored_open_socket(&stored, request->shown_name, descriptor);
    return df_text_split_open(request, stored, status);
}

static df_verdict verify_socket(const df_split_request *request, df_fingerprint fingerprint, df_status *status) {
    (void)request, (void)fingerprint, (void)status;
    return DF_CANNOT_REPLAY;
}

const df_source_connector df_from_socket = {
    .verify = verify_socket,
    .list = list_socket,
    .open = open_socket,
    .reads_in_claim = df_text_split_reads_in_claim,
    .claim = df_text_split_claim,
    .read = df_text_split_read,
    .close = df_text_split_close,
};
