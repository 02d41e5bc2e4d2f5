#include "compiler/lsp/json.h"

#include <stdlib.h>
#include <string.h>

#include <dflow/json.h>
#include <dflow/strings.h>

#include "runtime/formats/json/syntax.h"
#include "runtime/formats/json/values.h"
#include "runtime/formats/line_ends.h"

enum { REPLACEMENT = 0xFFFD, LONGEST_INTEGER = 18 };

static df_str as_unicode(df_arena *arena, df_str text) {
    if (df_utf8_valid(text)) return text;
    char *start = df_arena_bytes(arena, 3 * text.size), *end = start;
    while (text.size) {
        size_t valid = df_utf8_valid_size(text), taken = valid ? valid : 1;
        end = valid ? mempcpy(end, text.data, valid) : df_utf8_encode(end, REPLACEMENT);
        text = (df_str){text.data + taken, text.size - taken};
    }
    return df_str_between(start, end);
}

const char *json_parse(df_arena *arena, const df_buffer *text, Json *json) {
    df_str kept = {df_arena_text(arena, text->data, text->size), text->size};
    df_json_cursor cursor = df_json_cursor_over(as_unicode(arena, kept));
    df_str value;
    if (!df_json_skip_whole(&cursor, &value)) return df_json_syntax_reason(&cursor, arena);
    json->text = df_json_minify(arena, value);
    return NULL;
}

static Json member(Json json, const char *name, size_t size) {
    df_json_cursor cursor = df_json_cursor_over(json.text);
    for (df_str key, value; json.text.data[0] == '{' && df_json_next_member(&cursor, &key, &value);) {
        if (key.size == size + 2 && memcmp(key.data + 1, name, size) == 0) return (Json){value};
    }
    return (Json){DF_STR("null")};
}

Json json_at(Json json, const char *path) {
    size_t size = strcspn(path, ".");
    Json found = member(json, path, size);
    return path[size] ? json_at(found, path + size + 1) : found;
}

bool json_shift(Json *array, Json *item) {
    df_json_cursor cursor = df_json_cursor_over(array->text);
    if (!strchr("[,", array->text.data[0]) || !df_json_next_item(&cursor, &item->text)) return false;
    array->text = df_str_between(item->text.data + item->text.size, array->text.data + array->text.size);
    return true;
}

bool json_integer(Json json, int64_t *integer) {
    char digits[LONGEST_INTEGER + 1] = "", *end;
    if (json.text.size > LONGEST_INTEGER) return false;
    memcpy(digits, json.text.data, json.text.size);
    *integer = strtoll(digits, &end, 10);
    return !*end;
}

df_str json_string(df_arena *arena, Json json) {
    if (!json_is_string(json)) return DF_STR("");
    char *start = df_arena_bytes(arena, json.text.size), *end = start;
    for (const char *next = json.text.data + 1; *next != '"';) {
        if (*next == '\\') {
            uint32_t code_point = df_json_decode_escape(&next);
            end = df_utf8_encode(end, df_is_surrogate(code_point) ? REPLACEMENT : code_point);
        } else {
            *end++ = *next++;
        }
    }
    *end = '\0';
    return df_str_between(start, end);
}

const char *json_quote(df_arena *arena, const char *text) {
    df_buffer out = {0};
    df_json_write_string(&out, as_unicode(arena, df_str_from_text(arena, text)));
    const char *quoted = df_arena_text(arena, out.data, out.size);
    df_buffer_free(&out);
    return quoted;
}

void json_separate(df_buffer *out) {
    if (out->size && !strchr("[{", out->data[out->size - 1])) df_buffer_append_text(out, ",");
}
