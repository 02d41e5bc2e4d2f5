/* The functions that expressions call. */
#include <dflow/json.h>

#include "runtime/formats/json/syntax.h"
#include "runtime/formats/json/values.h"
#include "runtime/formats/style.h"

df_str df_json_text(df_context *context, const df_type *type, const void *value) {
    df_buffer text = {0};
    df_json_write(&text, type, value);
    df_str json = df_str_keep(&context->arena, (df_str){text.data, text.size});
    df_buffer_free(&text);
    return json;
}

bool df_json_read(df_context *context, df_str json, const df_type *type, void *value) {
    df_reading reading = {.style = &df_plain_style, .arena = &context->arena};
    return df_json_read_value(&reading, json, type, value) ||
           df_fault(context, "cannot convert the JSON: %s", df_reading_reason(&reading));
}

bool df_json_parse(df_context *context, df_str text, df_str *json) {
    df_json_cursor cursor = df_json_cursor_over(text);
    df_str value;
    if (!df_json_skip_whole(&cursor, &value))
        return df_fault(context, "parseJson: %s", df_json_syntax_reason(&cursor, &context->arena));
    *json = df_json_minify(&context->arena, value);
    return true;
}

static df_optional_str unless_null(df_str json) { return (df_optional_str){json, json.data[0] != 'n'}; }

df_optional_str df_json_member(df_context *context, df_str json, df_str key) {
    df_json_cursor cursor = df_json_cursor_over(json);
    for (df_str quoted, value, name; json.data[0] == '{' && df_json_next_member(&cursor, &quoted, &value);)
        if (df_json_unquote(&context->arena, quoted, &name) && df_str_equal(name, key)) return unless_null(value);
    return unless_null(DF_STR("null"));
}

df_optional_str df_json_item(df_context *context, df_str json, int64_t index) {
    (void)context;
    df_json_cursor cursor = df_json_cursor_over(json);
    for (df_str item; json.data[0] == '[' && index >= 0 && df_json_next_item(&cursor, &item); index--)
        if (index == 0) return unless_null(item);
    return unless_null(DF_STR("null"));
}
