#include "runtime/formats/binary/decoding.h"

#include <string.h>

#include "runtime/formats/binary/scalars.h"
#include "runtime/formats/style.h"

/* A chunk may be compressed. Messages are not, and one chunk holds many. */
enum { FOR_A_CHUNK = 512 << 20, FOR_ITS_BYTE = 64, FOR_A_MESSAGE = 256 << 10, FOR_A_MESSAGE_BYTE = 1024 };

static df_decoding allowing(df_chunk *chunk, size_t allowance) {
    return (df_decoding){{.style = &df_plain_style, .arena = &chunk->arena}, (int64_t)allowance};
}

df_decoding df_decoding_of_chunk(df_chunk *chunk) {
    return allowing(chunk, FOR_A_CHUNK + FOR_ITS_BYTE * chunk->text.size);
}

df_decoding df_decoding_of_message(df_chunk *chunk, df_str message) {
    return allowing(chunk, (size_t)df_least(FOR_A_MESSAGE + FOR_A_MESSAGE_BYTE * (int64_t)message.size, FOR_A_CHUNK));
}

bool df_overdraw(df_decoding *decoding) {
    decoding->allowance = -1;
    return df_reading_fail(&decoding->reading, "the data stands for far more values than its size can account for");
}

df_map df_map_of_last(df_arena *arena, df_list entries, const df_type *entry) {
    df_map map = {0};
    for (int64_t i = 0; i < entries.count; i++) {
        const char *given = df_list_item(entries, entry, i);
        memcpy(df_map_put(arena, &map, entry, given + entry->fields[0].offset), given, entry->size);
    }
    map.entries.capacity = 0;
    return map;
}

bool df_fail_to_hold(df_reading *writing, const char *holder, const df_type *type, const void *value) {
    df_buffer text = {0};
    df_buffer_reserve(&text, 0);
    df_write_as_string(&text, type, value);
    df_reading_fail(writing, "%s does not fit the schema's %s",
                    df_excerpt(writing->arena, (df_str){text.data, text.size}), holder);
    df_buffer_free(&text);
    return false;
}

bool df_check_record_size(df_reading *writing, size_t size) {
    return size <= DF_MAX_RECORD_BYTES || df_reading_fail(writing, "it is longer than the limit of 16 MiB");
}

bool df_end_writing(bool is_written, df_reading *writing, const char *format_name, df_status *status) {
    if (!is_written)
        df_fail(status, DF_BAD_DATA, "cannot write a row as %s: %s", format_name, df_reading_reason(writing));
    if (writing->arena->blocks) df_arena_free(writing->arena);
    return is_written;
}
