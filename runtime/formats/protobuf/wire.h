/* The wire format: a message is fields in any order, each a tag and a value. */
#pragma once

#include "runtime/formats/binary/varint.h"

typedef enum proto_wire { WIRE_VARINT, WIRE_64, WIRE_BYTES, WIRE_GROUP, WIRE_GROUP_END, WIRE_32 } proto_wire;

enum { PROTO_MAX_NUMBER = (1 << 29) - 1 };

typedef struct proto_item {
    uint32_t number;
    proto_wire wire;
    uint64_t bits;
    df_str bytes;
} proto_item;

/* Fills in the value for `item->wire`, which is not that of a group. */
DF_INLINE bool df_proto_get_value(df_cursor *cursor, proto_item *item) {
    switch (item->wire) {
    case WIRE_VARINT: return df_varint_get(cursor, &item->bits);
    case WIRE_BYTES: return df_varint_get(cursor, &item->bits) && df_cursor_take(cursor, item->bits, &item->bytes);
    case WIRE_64: item->bits = df_load64(cursor->next); return df_cursor_take(cursor, sizeof(uint64_t), &item->bytes);
    case WIRE_32:
        item->bits = (uint32_t)df_load64(cursor->next);
        return df_cursor_take(cursor, sizeof(uint32_t), &item->bytes);
    default: return false;
    }
}

DF_INLINE bool df_proto_get_tag(df_cursor *cursor, proto_item *item) {
    uint64_t tag;
    bool is_whole = df_varint_get(cursor, &tag);
    item->number = (uint32_t)(tag >> 3);
    item->wire = (proto_wire)(tag & 7);
    return is_whole && tag >> 3 && tag >> 3 <= PROTO_MAX_NUMBER;
}

/* False if the bytes are damaged. A group is passed over. */
DF_INLINE bool df_proto_get(df_cursor *cursor, proto_item *item) {
    if (!df_proto_get_tag(cursor, item)) return false;
    if (DF_LIKELY(item->wire != WIRE_GROUP)) return df_proto_get_value(cursor, item);
    proto_item inner;
    for (size_t depth = 1; depth;) {
        if (!df_proto_get_tag(cursor, &inner)) return false;
        if (inner.wire == WIRE_GROUP || inner.wire == WIRE_GROUP_END)
            depth = inner.wire == WIRE_GROUP ? depth + 1 : depth - 1;
        else if (!df_proto_get_value(cursor, &inner))
            return false;
    }
    return inner.number == item->number;
}

DF_INLINE void df_proto_put_tag(df_buffer *bytes, uint32_t number, proto_wire wire) {
    df_varint_put(bytes, (uint64_t)number << 3 | wire);
}

/* Around the bytes of a field. */
DF_INLINE size_t df_proto_begin(df_buffer *bytes, uint32_t number) {
    df_proto_put_tag(bytes, number, WIRE_BYTES);
    return df_begin_counted(bytes);
}

DF_INLINE void df_proto_end(df_buffer *bytes, size_t start) { df_end_counted(bytes, start, false); }
