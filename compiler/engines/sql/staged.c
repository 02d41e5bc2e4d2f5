#include "compiler/engines/sql/staged.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <dflow/format.h>
#include <dflow/json.h>
#include <dflow/map.h>
#include <dflow/strings.h>

#include "compiler/emit_sql/script.h"

static const char hex_digits[] = "0123456789abcdef";

static const df_field *staged_fields(df_arena *arena, Types *types, Folder *folder, const Type *record) {
    const df_field *own = fold_layout(folder, record)->fields;
    df_field *fields = DF_NEW_ARRAY(arena, df_field, record->field_count);
    Words names = sql_field_names(arena, record);
    for (size_t i = 0; i < record->field_count; i++)
        fields[i] = (df_field){df_str_from_text(arena, names.items[i]),
                               staged_layout(arena, types, folder, record->fields[i].type), own[i].offset};
    return fields;
}

const df_type *staged_layout(df_arena *arena, Types *types, Folder *folder, const Type *type) {
    df_type *staged = DF_NEW(arena, df_type);
    *staged = *fold_layout(folder, type);
    switch (type->kind) {
    case TYPE_TIMESTAMP:
    case TYPE_DURATION: staged->kind = DF_INT; break;
    case TYPE_BYTES:
    case TYPE_JSON: staged->kind = DF_STRING; break;
    case TYPE_OPTIONAL:
    case TYPE_LIST: staged->item = staged_layout(arena, types, folder, type->item); break;
    case TYPE_MAP:
        staged->kind = DF_LIST;
        staged->item = staged_layout(arena, types, folder, map_entry_type(types, type));
        break;
    case TYPE_RECORD: staged->fields = staged_fields(arena, types, folder, type); break;
    default: break;
    }
    return staged;
}

static void write_hex(df_buffer *text, df_str bytes) {
    char *to = df_buffer_extend(text, 2 * bytes.size);
    for (size_t i = 0; i < bytes.size; i++) {
        *to++ = hex_digits[(unsigned char)bytes.data[i] >> 4];
        *to++ = hex_digits[bytes.data[i] & 15];
    }
}

static void write_items(df_buffer *text, const df_type *layout, const df_type *staged, const void *value) {
    df_list list = *(const df_list *)value;
    const void **sorted = layout->kind == DF_MAP ? df_map_sorted(*(const df_map *)value, layout->item) : NULL;
    df_buffer_append_text(text, "[");
    for (int64_t i = 0; i < list.count; i++) {
        if (i) df_buffer_append_text(text, ",");
        staged_write(text, layout->item, staged->item, sorted ? sorted[i] : df_list_item(list, layout->item, i));
    }
    df_buffer_append_text(text, "]");
    df_free((void *)sorted);
}

static void write_record(df_buffer *text, const df_type *layout, const df_type *staged, const char *record) {
    for (size_t i = 0; i < layout->field_count; i++) {
        df_buffer_append(text, i ? ",\"" : "{\"", 2);
        df_buffer_append(text, staged->fields[i].name.data, staged->fields[i].name.size);
        df_buffer_append_text(text, "\":");
        staged_write(text, layout->fields[i].type, staged->fields[i].type, record + layout->fields[i].offset);
    }
    df_buffer_append_text(text, layout->field_count ? "}" : "{\"_\":true}");
}

void staged_write(df_buffer *text, const df_type *layout, const df_type *staged, const void *value) {
    switch (layout->kind) {
    case DF_OPTIONAL:
        if (df_optional_present(layout, value)) return staged_write(text, layout->item, staged->item, value);
        return df_buffer_append_text(text, "null");
    case DF_LIST:
    case DF_MAP: return write_items(text, layout, staged, value);
    case DF_RECORD: return write_record(text, layout, staged, value);
    case DF_BYTES:
    case DF_DECIMAL: break;
    default: return df_json_write(text, staged, value);
    }
    df_buffer_append_text(text, "\"");
    if (layout->kind == DF_BYTES)
        write_hex(text, *(const df_str *)value);
    else
        df_json_write(text, staged, value);
    df_buffer_append_text(text, "\"");
}

static int hex_value(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

static df_str read_hex(df_arena *arena, df_str hex) {
    char *bytes = df_arena_bytes(arena, hex.size / 2);
    for (size_t i = 0; i < hex.size / 2; i++)
        bytes[i] = (char)(hex_value(hex.data[2 * i]) << 4 | hex_value(hex.data[2 * i + 1]));
    return (df_str){bytes, hex.size / 2};
}

void staged_finish(df_arena *arena, const df_type *layout, void *value) {
    if (layout->kind == DF_BYTES) *(df_str *)value = read_hex(arena, *(df_str *)value);
    if (layout->kind == DF_OPTIONAL && df_optional_present(layout, value)) staged_finish(arena, layout->item, value);
    for (int64_t i = 0; (layout->kind == DF_LIST || layout->kind == DF_MAP) && i < ((df_list *)value)->count; i++)
        staged_finish(arena, layout->item, df_list_item(*(df_list *)value, layout->item, i));
    for (size_t i = 0; i < layout->field_count; i++)
        staged_finish(arena, layout->fields[i].type, (char *)value + layout->fields[i].offset);
}

/* It goes from one line end to the last within the limit, and so touches few pages. */
bool staged_has_long_line(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    off_t size = lseek(descriptor, 0, SEEK_END);
    char *text =
        size > DF_MAX_RECORD_BYTES ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    close(descriptor);
    if (text == MAP_FAILED) return false;
    const char *line_end = text;
    while (line_end && text + size - line_end > DF_MAX_RECORD_BYTES)
        line_end = memrchr(line_end + 1, '\n', DF_MAX_RECORD_BYTES);
    munmap(text, (size_t)size);
    return !line_end;
}
