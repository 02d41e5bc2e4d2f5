#include "runtime/monitor/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/monitor/journal.h"
#include "runtime/monitor/wording.h"

enum { BACKLOG = 64, MOST_PORT = 65535 };

static bool is_port(const char *text) {
    size_t digits = strspn(text, "0123456789");
    return digits && digits <= 5 && !text[digits] && strtol(text, NULL, 10) <= MOST_PORT;
}

/* Copies the host that starts the text, without brackets, and returns what follows it; or NULL. */
static const char *take_host(const char *text, char *host) {
    bool has_brackets = *text == '[';
    text += has_brackets;
    size_t size = strcspn(text, has_brackets ? "]" : ":");
    if (size >= DF_MOST_HOST_BYTES || (has_brackets && !text[size])) return NULL;
    snprintf(host, DF_MOST_HOST_BYTES, "%.*s", (int)size, text);
    return text + size + has_brackets;
}

/* Returns the port, or NULL. */
static const char *parse_address(const char *address, char *host) {
    const char *port = address;
    if (!is_port(address)) {
        const char *rest = take_host(address, host);
        if (!rest || *rest != ':' || !is_port(port = rest + 1)) return NULL;
    }
    if (!*host) snprintf(host, DF_MOST_HOST_BYTES, "127.0.0.1");
    return port;
}

static bool is_loopback_number(const char *host) {
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, host, &four) == 1) return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return inet_pton(AF_INET6, host, &six) == 1 &&
           (IN6_IS_ADDR_LOOPBACK(&six) || (IN6_IS_ADDR_V4MAPPED(&six) && six.s6_addr[12] == IN_LOOPBACKNET));
}

/* -1 after a failure, with the cause in `errno`. */
static int listen_at(const struct addrinfo *address) {
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0) return -1;
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 && listen(descriptor, BACKLOG) == 0)
        return descriptor;
    int error = errno;
    close(descriptor);
    errno = error;
    return -1;
}

/* NULL, or why it could not. A taken port is not made up for by another address of the same name. */
static const char *listen_by_name(df_listener *listener, const char *port) {
    struct addrinfo *found, wanted = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    int error = getaddrinfo(listener->host, port, &wanted, &found);
    if (error) return gai_strerror(error);
    for (const struct addrinfo *each = found; each && listener->descriptor < 0 && error != EADDRINUSE;
         each = each->ai_next) {
        listener->descriptor = listen_at(each);
        error = errno;
    }
    freeaddrinfo(found);
    if (listener->descriptor >= 0) return NULL;
    return error == EADDRINUSE ? "the port is taken\n  hint: choose another, or 0 for any that is free"
                               : strerror(error);
}

static void announce(df_listener *listener, df_arena *arena) {
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    if (getsockname(listener->descriptor, (struct sockaddr *)&bound, &size) == 0)
        getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    listener->is_loopback = is_loopback_number(host);
    const char *url = df_arena_printf(arena, strchr(host, ':') ? "http://[%s]:%s/" : "http://%s:%s/", host, port);
    df_journal_tell(
        (df_journal_entry){DF_NOTICE, "listening", df_arena_printf(arena, "status and metrics are at %s", url),
                           df_arena_printf(arena, ",\"url\":%s", df_json_quoted(arena, url)), .is_vital = true});
}

bool df_listener_open(df_listener *listener, const char *address, df_status *status) {
    df_arena arena = {0};
    const char *shown = df_printable(&arena, address, DF_MOST_HOST_BYTES),
               *port = parse_address(address, listener->host);
    const char *cause = port ? listen_by_name(listener, port) : NULL;
    if (!port)
        df_fail(status, DF_BAD_USAGE, "`--http` takes PORT or HOST:PORT, with a port up to %d, not \"%s\"", MOST_PORT,
                shown);
    else if (cause)
        df_fail(status, DF_OUTSIDE, "cannot listen at `--http %s`: %s", shown, cause);
    else
        announce(listener, &arena);
    df_arena_free(&arena);
    return listener->descriptor >= 0;
}

void df_listener_close(df_listener *listener) {
    if (listener->descriptor >= 0) close(listener->descriptor);
    *listener = DF_NO_LISTENER;
}

bool df_listener_admits(const df_listener *listener, const char *host_header) {
    if (!listener->is_loopback || !host_header) return true;
    char host[DF_MOST_HOST_BYTES];
    const char *rest = take_host(host_header, host);
    if (!rest || (*rest && (*rest != ':' || !is_port(rest + 1)))) return false;
    return is_loopback_number(host) || strcasecmp(host, "localhost") == 0 || strcasecmp(host, listener->host) == 0;
}
