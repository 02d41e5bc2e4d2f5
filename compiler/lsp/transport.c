#include "compiler/lsp/transport.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/files.h"

enum { LINE_BYTES = 256 };

static bool await_input(int milliseconds) {
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, milliseconds) > 0;
}

bool transport_has_input(const Inbox *inbox) { return inbox->next < inbox->end || await_input(0); }

/* False at the end of input. */
static bool fill(Inbox *inbox) {
    while (inbox->next == inbox->end) {
        ssize_t size = read(STDIN_FILENO, inbox->bytes, sizeof inbox->bytes);
        if (size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN)) return false;
        if (size < 0) await_input(-1);
        inbox->next = 0;
        inbox->end = size < 0 ? 0 : (size_t)size;
    }
    return true;
}

/* Of a long line it keeps the end, which is where a header stands after a body of unknown length. */
static bool read_line(Inbox *inbox, char line[LINE_BYTES]) {
    for (size_t size = 0; fill(inbox);) {
        char byte = inbox->bytes[inbox->next++];
        if (size == LINE_BYTES - 1) {
            size = LINE_BYTES / 2;
            memmove(line, line + LINE_BYTES - 1 - size, size);
        }
        line[size] = '\0';
        if (byte == '\n') return true;
        if (byte && byte != '\r') line[size++] = byte;
    }
    return false;
}

static bool read_length(const char *line, size_t *length) {
    static const char NAME[] = "Content-Length:";
    const char *value = strcasestr(line, NAME);
    if (!value) return false;
    value += strlen(NAME);
    value += strspn(value, " \t");
    size_t digits = strspn(value, "0123456789");
    if (digits == 0 || digits > 12 || value[digits + strspn(value + digits, " \t")]) return false;
    *length = strtoull(value, NULL, 10);
    return true;
}

/* Into `body`, unless that is NULL. */
static bool read_body(Inbox *inbox, size_t length, df_buffer *body) {
    while (length && fill(inbox)) {
        size_t size = inbox->end - inbox->next < length ? inbox->end - inbox->next : length;
        if (body) df_buffer_append(body, inbox->bytes + inbox->next, size);
        inbox->next += size;
        length -= size;
    }
    return length == 0;
}

Arrival transport_receive(Inbox *inbox, df_buffer *body) {
    char line[LINE_BYTES];
    size_t length = 0;
    bool has_header = false, has_length = false;
    do {
        if (!read_line(inbox, line)) return ARRIVAL_END;
        has_header |= *line != '\0';
        has_length |= read_length(line, &length);
    } while (*line || !has_header);
    if (!has_length) return ARRIVAL_NO_LENGTH;
    bool fits = length <= LIMIT_MESSAGE_BYTES;
    if (!read_body(inbox, length, fits ? body : NULL)) return ARRIVAL_END;
    return fits ? ARRIVAL_MESSAGE : ARRIVAL_TOO_LARGE;
}

void transport_send(const char *format, ...) {
    df_buffer body = {0};
    df_buffer_append_text(&body, "{\"jsonrpc\":\"2.0\",");
    va_list arguments;
    va_start(arguments, format);
    df_buffer_vprintf(&body, format, arguments);
    va_end(arguments);
    df_buffer_append_text(&body, "}");

    char header[64];
    int size = snprintf(header, sizeof header, "Content-Length: %zu\r\n\r\n", body.size);
    if (df_write_all(STDOUT_FILENO, header, (size_t)size)) df_write_all(STDOUT_FILENO, body.data, body.size);
    df_buffer_free(&body);
}
