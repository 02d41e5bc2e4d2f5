#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "runtime/connectors/capture/driver.h"

bool df_cdc_trouble(df_cdc_link *link, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(link->trouble, sizeof link->trouble, format, arguments);
    va_end(arguments);
    return false;
}

bool df_cdc_give_up(df_cdc_link *link, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *cause = df_arena_vprintf(&link->arena, format, arguments);
    va_end(arguments);
    return df_fail(&link->status, DF_BAD_DATA,
                   "cannot follow the table %s at %s any further: %s\n"
                   "  hint: for a new snapshot, start afresh with other checkpoints and empty output%s%s",
                   link->name, link->server, cause, link->clean_up ? ", after: " : "",
                   link->clean_up ? link->clean_up : "");
}

/* The link has a descriptor of its own, since a library may close its one at any time. */
void df_cdc_note_socket(df_cdc_link *link, df_cdc_role role, int socket) {
    pthread_mutex_lock(&link->lock);
    if (link->sockets[role] >= 0) close(link->sockets[role]);
    link->sockets[role] = socket < 0 ? -1 : fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (link->is_cut && socket >= 0) shutdown(socket, SHUT_RDWR);
    pthread_mutex_unlock(&link->lock);
}

void df_cdc_cut(df_cdc_link *link) {
    pthread_mutex_lock(&link->lock);
    link->is_cut = true;
    for (size_t i = 0; i < DF_CDC_ROLES; i++)
        if (link->sockets[i] >= 0) shutdown(link->sockets[i], SHUT_RDWR);
    pthread_mutex_unlock(&link->lock);
}
