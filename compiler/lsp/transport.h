/* Messages on standard input and output, each after a `Content-Length` header. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/value.h>

/* Room for the largest source file with every byte escaped. */
enum { LIMIT_MESSAGE_BYTES = 32 << 20 };

/* A zeroed one is ready. */
typedef struct Inbox {
    char bytes[16 << 10];
    size_t next, end;
} Inbox;

typedef enum Arrival {
    ARRIVAL_MESSAGE,
    ARRIVAL_NO_LENGTH, /* Reading goes on at the next `Content-Length`. */
    ARRIVAL_TOO_LARGE, /* It was read past. */
    ARRIVAL_END,
} Arrival;

/* Waits for a message, and appends its body to `body`. */
Arrival transport_receive(Inbox *inbox, df_buffer *body);
bool transport_has_input(const Inbox *inbox);

/* Sends `{"jsonrpc":"2.0",` and these members. If the editor has gone, they are dropped, and input soon ends. */
DF_PRINTF(1) void transport_send(const char *format, ...);
