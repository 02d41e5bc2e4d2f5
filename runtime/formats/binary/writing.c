#include "runtime/formats/binary/writing.h"

#include "runtime/formats/binary/scalars.h"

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
