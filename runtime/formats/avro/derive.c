/* The schema for a row type. Every record is called `Row`, in a namespace that is its path, so that its name stays the
 * same as other fields come and go. */
#include <dflow/json.h>

#include "runtime/formats/avro/schema.h"

static void put_type(df_buffer *text, df_arena *arena, const df_type *type, const char *space);

static void put_record(df_buffer *text, df_arena *arena, const df_type *type, const char *space) {
    df_buffer_append_text(text, "{\"type\":\"record\",\"name\":\"Row\",\"namespace\":");
    df_json_write_string(text, df_str_from_text(arena, space));
    df_buffer_append_text(text, ",\"fields\":[");
    for (size_t i = 0; i < type->field_count; i++) {
        const df_field *field = &type->fields[i];
        df_buffer_append_text(text, i ? ",{\"name\":" : "{\"name\":");
        df_json_write_string(text, field->name);
        df_buffer_append_text(text, ",\"type\":");
        put_type(text, arena, field->type,
                 df_arena_printf(arena, "%s.%.*s", space, (int)field->name.size, field->name.data));
        df_buffer_append_text(text, field->type->kind == DF_OPTIONAL ? ",\"default\":null}" : "}");
    }
    df_buffer_append_text(text, "]}");
}

static void put_type(df_buffer *text, df_arena *arena, const df_type *type, const char *space) {
    static const char *const openings[] = {
        [DF_BOOL] = "\"boolean\"",
        [DF_INT] = "\"long\"",
        [DF_FLOAT] = "\"double\"",
        [DF_DECIMAL] = "{\"type\":\"bytes\",\"logicalType\":\"decimal\",\"precision\":38,\"scale\":",
        [DF_STRING] = "\"string\"",
        [DF_BYTES] = "\"bytes\"",
        [DF_TIMESTAMP] = "{\"type\":\"long\",\"logicalType\":\"timestamp-micros\"}",
        [DF_DURATION] = "{\"type\":\"long\",\"logicalType\":\"duration-micros\"}",
        [DF_JSON] = "\"string\"",
        [DF_OPTIONAL] = "[\"null\",",
        [DF_LIST] = "{\"type\":\"array\",\"items\":",
        [DF_MAP] = "{\"type\":\"array\",\"logicalType\":\"map\",\"items\":",
        [DF_RECORD] = "",
    };
    bool has_string_keys = type->kind == DF_MAP && type->item->fields[0].type->kind == DF_STRING;
    df_buffer_append_text(text, has_string_keys ? "{\"type\":\"map\",\"values\":" : openings[type->kind]);
    if (type->kind == DF_DECIMAL) df_buffer_printf(text, "%d}", type->scale);
    if (type->kind == DF_RECORD) put_record(text, arena, type, space);
    if (type->kind != DF_OPTIONAL && type->kind != DF_LIST && type->kind != DF_MAP) return;
    put_type(text, arena, has_string_keys ? type->item->fields[1].type : type->item, space);
    df_buffer_append_text(text, type->kind == DF_OPTIONAL ? "]" : "}");
}

df_str df_avro_derive(df_arena *arena, const df_type *type) {
    df_buffer text = {0};
    df_buffer_reserve(&text, 0);
    put_type(&text, arena, type, "dflow");
    df_str kept = df_str_keep(arena, (df_str){text.data, text.size});
    df_buffer_free(&text);
    return kept;
}
