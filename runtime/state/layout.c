#include "runtime/state/layout.h"

#include <string.h>

const df_type df_bool_type = {.kind = DF_BOOL, .size = sizeof(bool)};
const df_type df_int_type = {.kind = DF_INT, .size = sizeof(int64_t)};
const df_type df_timestamp_type = {.kind = DF_TIMESTAMP, .size = sizeof(int64_t)};

const df_type df_string_type = {.kind = DF_STRING, .size = sizeof(df_str)};

static const df_type *kept(df_arena *arena, df_type type) { return memcpy(DF_NEW(arena, df_type), &type, sizeof type); }

const df_type *df_record_type(df_arena *arena, size_t size, const df_field *fields, size_t count) {
    df_field *copies = DF_NEW_ARRAY(arena, df_field, count);
    for (size_t i = 0; i < count; i++) copies[i] = fields[i];
    return kept(arena, (df_type){.kind = DF_RECORD, .size = size, .fields = copies, .field_count = count});
}

const df_type *df_list_type(df_arena *arena, const df_type *item) {
    return kept(arena, (df_type){.kind = DF_LIST, .size = sizeof(df_list), .item = item});
}

const df_type *df_optional_type(df_arena *arena, const df_type *item, size_t size) {
    return kept(arena, (df_type){.kind = DF_OPTIONAL, .size = size, .item = item});
}

const df_type *df_packed_type(df_arena *arena, const df_type *value) {
    return kept(arena, (df_type){.kind = DF_BYTES, .size = sizeof(df_str), .item = value});
}

ptrdiff_t df_first_pointer_offset(const df_type *type) {
    if (type->kind == DF_STRING || type->kind == DF_BYTES || type->kind == DF_LIST) return 0;
    for (size_t i = 0; i < type->field_count; i++) {
        ptrdiff_t offset = df_first_pointer_offset(type->fields[i].type);
        if (offset >= 0) return (ptrdiff_t)type->fields[i].offset + offset;
    }
    return -1;
}
