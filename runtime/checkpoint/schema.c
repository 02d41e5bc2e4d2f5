#include "runtime/checkpoint/schema.h"

#include <dflow/wire.h>

static bool has_item(df_kind kind) { return kind == DF_OPTIONAL || kind == DF_LIST || kind == DF_MAP; }

static void save(df_buffer *bytes, const df_type *type) {
    char *to = df_put_size(df_buffer_reserve(bytes, 2 * DF_MOST_SIZE_BYTES), type->kind);
    if (type->kind == DF_DECIMAL) to = df_put_size(to, (size_t)type->scale);
    if (type->kind == DF_BYTES) to = df_put_bool(to, type->item);
    if (type->kind == DF_RECORD) to = df_put_size(to, type->field_count);
    df_put_end(bytes, to);
    if (type->item) save(bytes, type->item);
    for (size_t i = 0; i < type->field_count; i++) {
        df_str name = type->fields[i].name;
        df_put_end(bytes, df_put_str(df_buffer_reserve(bytes, DF_MOST_SIZE_BYTES + name.size), name));
        save(bytes, type->fields[i].type);
    }
}

df_str df_schema_save(df_arena *arena, const df_type *type) {
    df_buffer bytes = {0};
    save(&bytes, type);
    df_str saved = df_str_keep(arena, (df_str){bytes.data, bytes.size});
    df_buffer_free(&bytes);
    return saved;
}

static const df_type *load(df_arena *arena, df_cursor *cursor) {
    df_type *type = DF_NEW(arena, df_type);
    type->kind = (df_kind)df_get_size(cursor);
    if (type->kind == DF_DECIMAL) type->scale = (int)df_get_size(cursor);
    if (type->kind == DF_RECORD) type->field_count = df_get_size(cursor);
    if (has_item(type->kind) || (type->kind == DF_BYTES && df_get_bool(cursor))) type->item = load(arena, cursor);
    df_field *fields = DF_NEW_ARRAY(arena, df_field, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        fields[i].name = df_get_str(cursor);
        fields[i].type = load(arena, cursor);
    }
    type->fields = fields;
    return type;
}

const df_type *df_schema_load(df_arena *arena, df_str saved) { return load(arena, DF_CURSOR_OVER(saved)); }

df_schema df_schema_of(df_arena *arena, const df_stored_operator *stored) {
    return (df_schema){stored->kind.data, stored->settings.data, .type = df_schema_load(arena, stored->schema)};
}

bool df_schema_is_of_entries(const df_type *type) {
    const df_field *fields = type->fields;
    return type->field_count > 1 && df_str_equal(fields[0].name, DF_STR("hash")) && fields[0].type->kind == DF_INT &&
           df_str_equal(fields[1].name, DF_STR("key")) && fields[1].type->kind == DF_BYTES && fields[1].type->item;
}

bool df_is_null_key(df_str packed, const df_type *type) {
    bool has_window = type->field_count == 2 && df_str_equal(type->fields[0].name, DF_STR("key")) &&
                      df_str_equal(type->fields[1].name, DF_STR("window_end"));
    const df_type *key = has_window ? type->fields[0].type : type;
    return packed.size == (has_window ? sizeof(int64_t) : 0) && (key->kind != DF_RECORD || key->field_count);
}
