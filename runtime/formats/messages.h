/* From messages to rows: each value goes through the format, and the rest of the message fills fields such as `_key`.
 */
#pragma once

#include <dflow/source.h>

typedef struct df_header {
    df_str name, value;
} df_header;

/* The `data` of a key or value that is absent is NULL. */
typedef struct df_envelope {
    df_str value, key;
    uint32_t line; /* How far its offset is past that of the first. */
    uint32_t header_count;
    const df_header *headers;
    int64_t timestamp; /* DF_START_OF_TIME if it has none. */
} df_envelope;

/* Messages from one partition. Their values are the chunk's text, each with a line feed after it. */
typedef struct df_delivery {
    df_str topic;
    int64_t partition, first_offset;
    const df_envelope *envelopes;
    size_t count;
} df_delivery;

/* Whether a connector must give more of that message than its value and line. */
static inline bool df_wants_envelope(const df_source_plan *plan, bool is_tombstone) {
    return plan->messages.has_fields || is_tombstone;
}

/* As a format's `decode`, but it leaves no text in the chunk. False after a failure outside. */
bool df_decode_messages(const df_source_plan *plan, void *decoder, const df_delivery *delivery, df_chunk *chunk,
                        df_status *status);
/* For rows that were decoded from plain text, as in a test: their messages have no key, headers or place. */
void df_blank_message_fields(const df_source_plan *plan, df_chunk *chunk);
