#include "runtime/connectors/database/values.h"

#include <dflow/any.h>
#include <dflow/json.h>
#include <dflow/strings.h>

enum { MOST_SHOWN_BYTES = 80 };

void df_put_as_json(df_buffer *text, df_arena *scratch, const df_type *type, df_cursor *value) {
    void *read = df_arena_allocate(scratch, type->size);
    df_any_get(scratch, value, type, read);
    df_json_write(text, type, read);
}

const char *df_show_value(df_arena *arena, const df_type *type, df_cursor value) {
    df_buffer json = {0};
    df_put_as_json(&json, arena, type, &value);
    size_t size = df_utf8_valid_size((df_str){json.data, (size_t)df_least((int64_t)json.size, MOST_SHOWN_BYTES)});
    const char *shown = df_arena_printf(arena, "%.*s%s", (int)size, json.data, size < json.size ? "..." : "");
    df_buffer_free(&json);
    return shown;
}

static const char *show_record(df_arena *arena, const df_type *record) {
    const char *fields = "";
    for (size_t i = 0; i < record->field_count; i++)
        fields = df_arena_printf(arena, "%s%s %s: %s", fields, i ? "," : "", record->fields[i].name.data,
                                 df_show_type(arena, record->fields[i].type));
    return df_arena_printf(arena, "{%s }", fields);
}

const char *df_show_type(df_arena *arena, const df_type *type) {
    static const char *const scalars[] = {
        [DF_BOOL] = "bool",         [DF_INT] = "int",     [DF_FLOAT] = "float",
        [DF_STRING] = "string",     [DF_BYTES] = "bytes", [DF_TIMESTAMP] = "timestamp",
        [DF_DURATION] = "duration", [DF_JSON] = "json",
    };
    switch (type->kind) {
    case DF_DECIMAL: return df_arena_printf(arena, "decimal(%d)", type->scale);
    case DF_OPTIONAL: return df_arena_printf(arena, "%s?", df_show_type(arena, type->item));
    case DF_LIST: return df_arena_printf(arena, "list<%s>", df_show_type(arena, type->item));
    case DF_MAP:
        return df_arena_printf(arena, "map<%s, %s>", df_show_type(arena, type->item->fields[0].type),
                               df_show_type(arena, type->item->fields[1].type));
    case DF_RECORD: return show_record(arena, type);
    default: return scalars[type->kind];
    }
}
