#include <dflow/buffer.h>

#include <stdarg.h>
#include <stdio.h>

enum { LEAST_CAPACITY = 256 };

void df_buffer_grow(df_buffer *buffer, size_t extra) {
    if (extra > SIZE_MAX / 4) df_out_of_memory();
    size_t capacity = buffer->capacity ? 2 * buffer->capacity : LEAST_CAPACITY;
    if (capacity <= buffer->size + extra) capacity = buffer->size + extra + 1;
    buffer->data = df_reallocate(buffer->data, capacity + DF_PADDING);
    buffer->capacity = capacity;
}

void df_buffer_free(df_buffer *buffer) {
    df_free(buffer->data);
    *buffer = (df_buffer){0};
}

void df_buffer_vprintf(df_buffer *buffer, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    char *end = df_buffer_reserve(buffer, 0);
    size_t room = buffer->capacity - buffer->size;
    size_t size = (size_t)vsnprintf(end, room, format, arguments);
    if (size >= room) vsnprintf(df_buffer_reserve(buffer, size), size + 1, format, again);
    buffer->size += size;
    va_end(again);
}

void df_buffer_printf(df_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    df_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}
