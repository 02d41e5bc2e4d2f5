/* Numbers of seven bits to a byte, the lowest first, and bytes of a given length. Reading checks its bounds, and after
 * a failure leaves the cursor at the end if the bytes were merely too few. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/value.h>

enum { DF_MOST_VARINT_BYTES = 10 };

DF_INLINE df_cursor df_cursor_on(df_str bytes) { return (df_cursor){bytes.data, bytes.data + bytes.size}; }
DF_INLINE size_t df_cursor_left(const df_cursor *cursor) { return (size_t)(cursor->end - cursor->next); }

DF_INLINE bool df_varint_get(df_cursor *cursor, uint64_t *value) {
    const char *next = cursor->next;
    uint64_t bits = *value = 0;
    for (int shift = 0; next != cursor->end; shift += 7) {
        uint8_t byte = (uint8_t)*next++;
        if (DF_UNLIKELY(shift == 63 && byte > 1)) return false;
        bits |= (uint64_t)(byte & 0x7f) << shift;
        if (byte & 0x80) continue;
        cursor->next = next;
        *value = bits;
        return true;
    }
    cursor->next = next;
    return false;
}

DF_INLINE bool df_cursor_take(df_cursor *cursor, uint64_t size, df_str *bytes) {
    bool fits = size <= df_cursor_left(cursor);
    *bytes = (df_str){cursor->next, fits ? size : df_cursor_left(cursor)};
    cursor->next += bytes->size;
    return fits;
}

DF_INLINE char *df_varint_print(char *to, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *to++ = (char)(value | 0x80);
    *to++ = (char)value;
    return to;
}

DF_INLINE void df_varint_put(df_buffer *bytes, uint64_t value) {
    char *end = df_varint_print(df_buffer_reserve(bytes, DF_MOST_VARINT_BYTES), value);
    bytes->size = (size_t)(end - bytes->data);
}

/* Signed numbers are folded so that those near zero are short. */
DF_INLINE uint64_t df_zigzag(int64_t value) { return (uint64_t)value << 1 ^ (uint64_t)(value >> 63); }
DF_INLINE int64_t df_unzigzag(uint64_t bits) { return (int64_t)(bits >> 1 ^ -(bits & 1)); }

/* For bytes whose length goes before them. The first leaves room for a short length, and the second writes it there. */
DF_INLINE size_t df_begin_counted(df_buffer *bytes) {
    df_buffer_extend(bytes, 1);
    return bytes->size;
}

DF_INLINE void df_end_counted(df_buffer *bytes, size_t start, bool is_zigzag) {
    size_t size = bytes->size - start;
    uint64_t length = is_zigzag ? df_zigzag((int64_t)size) : size;
    if (length >= 0x80) {
        size_t more = (size_t)(63 - __builtin_clzll(length)) / 7;
        df_buffer_extend(bytes, more);
        __builtin_memmove(bytes->data + start + more, bytes->data + start, size);
    }
    df_varint_print(bytes->data + start - 1, length);
}

/* Of four bytes or of eight. */
DF_INLINE double df_load_float(const void *bytes, size_t size) {
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } number = {df_load64(bytes)};
    return size == sizeof(float) ? number.narrow : number.wide;
}
