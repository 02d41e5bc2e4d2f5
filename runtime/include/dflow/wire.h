/* Values as bytes without pointers or padding, in batches and checkpoints. This is a stored format.
 *
 *   bool                            1 byte
 *   int, float, timestamp, duration 8 bytes, little-endian
 *   decimal                         16 bytes, little-endian
 *   a size                          1 byte if it is below 255; otherwise 255 and then 8 bytes
 *   string, bytes, json             its size, then its bytes
 *   T?                              a bool, then the value if it is present
 *   list, map                       its size, then each item, or each key and value in no particular order
 *   record                          each field
 *
 * The `put` functions write into room that was reserved, and return the end of what they wrote. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/strings.h>

enum { DF_LONG_SIZE = 255, DF_MOST_SIZE_BYTES = 9 };

#define DF_WIRE_SCALAR(name, T)                        \
    DF_INLINE char *df_put_##name(char *to, T value) { \
        __builtin_memcpy(to, &value, sizeof value);    \
        return to + sizeof value;                      \
    }                                                  \
    DF_INLINE T df_get_##name(df_cursor *cursor) {     \
        T value;                                       \
        df_cursor_read(cursor, &value, sizeof value);  \
        return value;                                  \
    }

DF_WIRE_SCALAR(bool, bool)
DF_WIRE_SCALAR(int, int64_t)
DF_WIRE_SCALAR(float, double)
DF_WIRE_SCALAR(decimal, df_decimal)

DF_INLINE char *df_put_size(char *to, size_t size) {
    *to = (char)(size < DF_LONG_SIZE ? size : DF_LONG_SIZE);
    return DF_LIKELY(size < DF_LONG_SIZE) ? to + 1 : df_put_int(to + 1, (int64_t)size);
}

DF_INLINE size_t df_get_size(df_cursor *cursor) {
    size_t size = (uint8_t)*cursor->next++;
    return DF_LIKELY(size < DF_LONG_SIZE) ? size : (size_t)df_get_int(cursor);
}

DF_INLINE char *df_put_str(char *to, df_str text) { return df_str_copy(df_put_size(to, text.size), text); }

DF_INLINE df_str df_get_str(df_cursor *cursor) {
    size_t size = df_get_size(cursor);
    cursor->next += size;
    return (df_str){cursor->next - size, size};
}

/* A `df_cursor *` for one value that a df_str holds. */
#define DF_CURSOR_OVER(bytes) (&(df_cursor){(bytes).data, (bytes).data + (bytes).size})

/* Adds to the buffer what was put since `df_buffer_reserve`. */
DF_INLINE void df_put_end(df_buffer *buffer, const char *end) { buffer->size = (size_t)(end - buffer->data); }
