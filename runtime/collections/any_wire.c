/* The format of dflow/wire.h, from a type's description. */
#include <dflow/any.h>

#include <string.h>

#include <dflow/map.h>
#include <dflow/wire.h>

static void put_size(df_buffer *buffer, size_t size) {
    df_put_end(buffer, df_put_size(df_buffer_reserve(buffer, DF_MOST_SIZE_BYTES), size));
}

static void put_list(df_buffer *buffer, const df_type *item, df_list list) {
    put_size(buffer, (size_t)list.count);
    for (int64_t i = 0; i < list.count; i++) df_any_put(buffer, item, df_list_item(list, item, i));
}

static void put_map(df_buffer *buffer, const df_type *entry, df_map map) {
    const void **sorted = df_map_sorted(map, entry);
    put_size(buffer, (size_t)map.entries.count);
    for (int64_t i = 0; i < map.entries.count; i++) df_any_put(buffer, entry, sorted[i]);
    df_free(sorted);
}

static void put_text(df_buffer *buffer, df_str text) {
    df_put_end(buffer, df_put_str(df_buffer_reserve(buffer, DF_MOST_SIZE_BYTES + text.size), text));
}

void df_any_put(df_buffer *buffer, const df_type *type, const void *value) {
    switch (type->kind) {
    case DF_BOOL: df_buffer_append(buffer, value, sizeof(bool)); break;
    case DF_INT:
    case DF_FLOAT:
    case DF_TIMESTAMP:
    case DF_DURATION: df_buffer_append(buffer, value, sizeof(int64_t)); break;
    case DF_DECIMAL: df_buffer_append(buffer, value, sizeof(df_decimal)); break;
    case DF_STRING:
    case DF_BYTES:
    case DF_JSON: put_text(buffer, *(const df_str *)value); break;
    case DF_OPTIONAL:
        df_put_bool(df_buffer_extend(buffer, sizeof(bool)), df_optional_present(type, value));
        if (df_optional_present(type, value)) df_any_put(buffer, type->item, value);
        break;
    case DF_LIST: put_list(buffer, type->item, *(const df_list *)value); break;
    case DF_MAP: put_map(buffer, type->item, *(const df_map *)value); break;
    case DF_RECORD:
        for (size_t i = 0; i < type->field_count; i++)
            df_any_put(buffer, type->fields[i].type, (const char *)value + type->fields[i].offset);
        break;
    }
}

typedef struct reader {
    df_arena *arena;
    df_cursor *cursor;
    bool keeps_text;
} reader;

static void get(const reader *from, const df_type *type, void *value);

static df_list get_list(const reader *from, const df_type *item) {
    int64_t count = (int64_t)df_get_size(from->cursor);
    if (!count) return (df_list){0};
    df_list list = {df_arena_zeroed(from->arena, (size_t)count * item->size), count, count};
    for (int64_t i = 0; i < count; i++) get(from, item, df_list_item(list, item, i));
    return list;
}

static void get_optional(const reader *from, const df_type *optional, void *value) {
    memset(value, 0, optional->size);
    if (!df_get_bool(from->cursor)) return;
    get(from, optional->item, value);
    *(bool *)((char *)value + optional->item->size) = true;
}

static void get(const reader *from, const df_type *type, void *value) {
    switch (type->kind) {
    case DF_BOOL: df_cursor_read(from->cursor, value, sizeof(bool)); break;
    case DF_INT:
    case DF_FLOAT:
    case DF_TIMESTAMP:
    case DF_DURATION: df_cursor_read(from->cursor, value, sizeof(int64_t)); break;
    case DF_DECIMAL: df_cursor_read(from->cursor, value, sizeof(df_decimal)); break;
    case DF_STRING:
    case DF_BYTES:
    case DF_JSON:
        *(df_str *)value =
            from->keeps_text ? df_str_keep(from->arena, df_get_str(from->cursor)) : df_get_str(from->cursor);
        break;
    case DF_OPTIONAL: get_optional(from, type, value); break;
    case DF_LIST: *(df_list *)value = get_list(from, type->item); break;
    case DF_MAP: *(df_map *)value = df_map_of(from->arena, get_list(from, type->item), type->item); break;
    case DF_RECORD:
        for (size_t i = 0; i < type->field_count; i++)
            get(from, type->fields[i].type, (char *)value + type->fields[i].offset);
        break;
    }
}

void df_any_get(df_arena *arena, df_cursor *cursor, const df_type *type, void *value) {
    get(&(reader){arena, cursor, .keeps_text = false}, type, value);
}

void df_any_get_kept(df_arena *arena, df_cursor *cursor, const df_type *type, void *value) {
    get(&(reader){arena, cursor, .keeps_text = true}, type, value);
}
