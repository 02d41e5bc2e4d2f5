#include "runtime/formats/json/members.h"

#include <string.h>

#include <dflow/parse.h>
#include <dflow/strings.h>

df_str df_json_whole(df_arena *arena, df_str text, const char **problem) {
    df_json_cursor cursor = df_json_cursor_over(text);
    df_str value;
    bool is_utf8 = df_utf8_valid(text);
    if (is_utf8 && df_json_skip_whole(&cursor, &value)) return value;
    *problem = is_utf8 ? df_json_syntax_reason(&cursor, arena) : "invalid JSON: it is not text in UTF-8";
    return DF_STR("");
}

bool df_json_is(df_str json, const char *text) {
    return df_json_opens(json, '"') && json.size == strlen(text) + 2 && memcmp(json.data + 1, text, json.size - 2) == 0;
}

void df_json_pick(df_str object, const char *const *names, size_t count, df_str *values) {
    for (size_t i = 0; i < count; i++) values[i] = DF_STR("");
    if (!df_json_opens(object, '{')) return;
    df_json_cursor cursor = df_json_cursor_over(object);
    for (df_str key, value; df_json_next_member(&cursor, &key, &value);)
        for (size_t i = 0; i < count; i++)
            if (key.data[1] == names[i][0] && df_json_is(key, names[i])) values[i] = value;
}

df_str df_json_get(df_str object, const char *name) {
    df_str value;
    df_json_pick(object, &name, 1, &value);
    return value;
}

const char *df_json_as_text(df_arena *arena, df_str json) {
    df_str text;
    if (!df_json_opens(json, '"') || !df_json_unquote(arena, json, &text)) return NULL;
    return df_arena_text(arena, text.data, text.size);
}

int64_t df_json_as_count(df_str json) {
    if (df_json_opens(json, '"')) json = (df_str){json.data + 1, json.size - 2};
    int64_t count;
    return df_parse_any_int(json, &count) == DF_READABLE && count >= 0 && count <= INT32_MAX ? count : -1;
}

df_json_cursor df_json_items(df_str array) {
    return df_json_cursor_over(df_json_opens(array, '[') ? array : DF_STR("[]"));
}

size_t df_json_count_items(df_str array) {
    df_json_cursor cursor = df_json_items(array);
    size_t count = 0;
    for (df_str item; df_json_next_item(&cursor, &item);) count++;
    return count;
}
