/* Growing bytes on the heap, and a cursor that reads them back. A zeroed buffer is empty and ready. */
#pragma once

#include <dflow/base.h>

typedef struct df_buffer {
    char *data;
    size_t size, capacity;
} df_buffer;

void df_buffer_grow(df_buffer *buffer, size_t extra);
void df_buffer_free(df_buffer *buffer);
DF_PRINTF(2) void df_buffer_printf(df_buffer *buffer, const char *format, ...);
void df_buffer_vprintf(df_buffer *buffer, const char *format, __builtin_va_list arguments);

/* Room for `extra` more bytes, and DF_PADDING that may be scribbled on. The caller adds what it wrote to `size`. */
DF_INLINE char *df_buffer_reserve(df_buffer *buffer, size_t extra) {
    if (DF_UNLIKELY(extra >= buffer->capacity - buffer->size)) df_buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

/* Adds `size` uninitialised bytes. */
DF_INLINE void *df_buffer_extend(df_buffer *buffer, size_t size) {
    char *bytes = df_buffer_reserve(buffer, size);
    buffer->size += size;
    return bytes;
}

DF_INLINE void df_buffer_append(df_buffer *buffer, const void *bytes, size_t size) {
    if (size) __builtin_memcpy(df_buffer_extend(buffer, size), bytes, size);
}

DF_INLINE void df_buffer_append_text(df_buffer *buffer, const char *text) {
    df_buffer_append(buffer, text, __builtin_strlen(text));
}

/* Reads bytes that this job wrote, so it checks no bounds. */
typedef struct df_cursor {
    const char *next, *end;
} df_cursor;

DF_INLINE df_cursor df_cursor_over(const df_buffer *buffer) {
    return (df_cursor){buffer->data, buffer->size ? buffer->data + buffer->size : buffer->data};
}

DF_INLINE bool df_cursor_more(const df_cursor *cursor) { return cursor->next != cursor->end; }

DF_INLINE void df_cursor_read(df_cursor *cursor, void *value, size_t size) {
    __builtin_memcpy(value, cursor->next, size);
    cursor->next += size;
}
