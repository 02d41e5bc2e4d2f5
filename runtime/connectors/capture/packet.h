/* Reads what a server sent. Past its end there are only zeros, and it is marked as short. */
#pragma once

#include <string.h>

#include <dflow/value.h>

typedef struct df_packet {
    const char *next, *end;
    bool is_short;
} df_packet;

static inline df_packet df_packet_over(df_str bytes) { return (df_packet){bytes.data, bytes.data + bytes.size, false}; }
static inline size_t df_packet_left(const df_packet *in) { return (size_t)(in->end - in->next); }

/* Empty if there are not so many. */
static inline df_str df_packet_bytes(df_packet *in, size_t size) {
    if (size > df_packet_left(in)) {
        *in = (df_packet){in->end, in->end, true};
        size = 0;
    }
    in->next += size;
    return (df_str){in->next - size, size};
}

static inline uint64_t df_packet_big_endian(df_packet *in, size_t size) {
    df_str bytes = df_packet_bytes(in, size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size; i++) number = number << 8 | (uint8_t)bytes.data[i];
    return number;
}

static inline uint64_t df_packet_little_endian(df_packet *in, size_t size) {
    df_str bytes = df_packet_bytes(in, size);
    uint64_t number = 0;
    for (size_t i = bytes.size; i-- > 0;) number = number << 8 | (uint8_t)bytes.data[i];
    return number;
}

static inline uint8_t df_packet_byte(df_packet *in) { return (uint8_t)df_packet_big_endian(in, 1); }

/* Up to a zero byte, which it also takes. */
static inline df_str df_packet_text(df_packet *in) {
    df_str text = df_packet_bytes(in, strnlen(in->next, df_packet_left(in)));
    df_packet_byte(in);
    return text;
}
