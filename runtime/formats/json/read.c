#include <dflow/map.h>

#include "runtime/formats/json/fields.h"
#include "runtime/formats/json/syntax.h"
#include "runtime/formats/json/values.h"

enum { FIELDS_ON_STACK = 32 };

static bool mismatch(df_reading *reading, df_str json, const df_type *type) {
    const char *found = json.data[0] == '{' ? "an object" : "an array";
    if (json.data[0] == '"')
        found = df_excerpt(reading->arena, (df_str){json.data + 1, json.size - 2});
    else if (json.data[0] != '{' && json.data[0] != '[')
        found = df_excerpt(reading->arena, json);
    return df_reading_mismatch(reading, found, type);
}

static bool unquote(df_reading *reading, df_str string, df_str *text) {
    return df_json_unquote(reading->arena, string, text) ||
           df_reading_fail(reading, "found %s, which holds half of a surrogate pair and so is not Unicode text",
                           df_excerpt(reading->arena, (df_str){string.data + 1, string.size - 2}));
}

static bool read_scalar(df_reading *reading, df_str json, const df_type *type, void *value) {
    if (json.data[0] == '{' || json.data[0] == '[') return mismatch(reading, json, type);
    df_str text = json;
    return (json.data[0] != '"' || unquote(reading, json, &text)) && df_read_scalar(reading, text, type, value);
}

static bool read_list(df_reading *reading, df_str json, const df_type *type, df_list *list) {
    df_json_cursor cursor = df_json_cursor_over(json);
    df_list items = {0};
    for (df_str item; df_json_next_item(&cursor, &item);)
        if (!df_json_read_value(reading, item, type->item, df_list_push(reading->arena, &items, type->item)))
            return df_reading_in_item(reading, "%lld", (long long)items.count - 1);
    *list = (df_list){items.items, items.count, 0};
    return true;
}

/* A key is text, so one of another type is spelled inside the quotes. */
static bool read_key(df_reading *reading, df_str key, const df_type *type, void *value) {
    df_str text;
    if (!unquote(reading, key, &text)) return false;
    if (type->kind == DF_OPTIONAL && df_str_equal(text, DF_STR("null")))
        return df_read_missing(reading, "null", type, value);
    type = df_make_present(type, value);
    if (df_is_nested(type)) return df_json_read_text(reading, text, type, value);
    return df_read_scalar(reading, text, type, value);
}

static bool read_map(df_reading *reading, df_str json, const df_type *type, df_map *map) {
    const df_field *key_field = &type->item->fields[0], *value_field = &type->item->fields[1];
    void *key_value = df_arena_allocate(reading->arena, key_field->type->size);
    df_json_cursor cursor = df_json_cursor_over(json);
    *map = (df_map){0};
    for (df_str key, value; df_json_next_member(&cursor, &key, &value);) {
        bool readable = read_key(reading, key, key_field->type, key_value);
        if (readable) {
            char *entry = df_map_put(reading->arena, map, type->item, key_value);
            readable = df_json_read_value(reading, value, value_field->type, entry + value_field->offset);
        }
        if (!readable)
            return df_reading_in_item(reading, "%s", df_excerpt(reading->arena, (df_str){key.data + 1, key.size - 2}));
    }
    map->entries.capacity = 0;
    return true;
}

/* Keys match exactly, so one that is nearly the field's name is worth pointing out. Returns false. */
static DF_COLD bool fail_absent(df_reading *reading, df_str json, const df_type *record, const df_field *field) {
    df_str nearest = df_json_nearest_key(reading->arena, json, record, field->name);
    if (!nearest.data) return df_read_missing(reading, "no such key", field->type, NULL);
    df_reading_mismatch(reading, "no such key", field->type);
    return df_reading_fail(reading, "%s; did you mean %s?", reading->problem, df_excerpt(reading->arena, nearest));
}

/* Members are found before any is read, because the last of two equal keys is the one that counts. */
static bool read_record(df_reading *reading, df_str json, const df_type *type, char *record) {
    df_str few[FIELDS_ON_STACK];
    size_t count = type->field_count;
    df_str *members = count <= FIELDS_ON_STACK ? few : df_arena_allocate(reading->arena, count * sizeof *members);
    df_json_find_members(reading->arena, json, type, members);
    for (size_t i = 0; i < count; i++) {
        const df_field *field = &type->fields[i];
        df_str member = members[i].size ? members[i] : DF_STR("null");
        bool readable = members[i].size || field->type->kind == DF_OPTIONAL
                            ? df_json_read_value(reading, member, field->type, record + field->offset)
                            : fail_absent(reading, json, type, field);
        if (!readable) return df_reading_in_field(reading, field->name);
    }
    return true;
}

bool df_json_read_value(df_reading *reading, df_str json, const df_type *type, void *value) {
    char first = json.data[0];
    if (first == 'n') return df_read_missing(reading, "null", type, value);
    type = df_make_present(type, value);
    switch (type->kind) {
    case DF_JSON: *(df_str *)value = df_json_minify(reading->arena, json); return true;
    case DF_LIST: return first == '[' ? read_list(reading, json, type, value) : mismatch(reading, json, type);
    case DF_MAP: return first == '{' ? read_map(reading, json, type, value) : mismatch(reading, json, type);
    case DF_RECORD: return first == '{' ? read_record(reading, json, type, value) : mismatch(reading, json, type);
    default: return read_scalar(reading, json, type, value);
    }
}

bool df_json_read_text(df_reading *reading, df_str text, const df_type *type, void *value) {
    df_json_cursor cursor = df_json_cursor_over(text);
    df_str json;
    if (df_json_skip_whole(&cursor, &json)) return df_json_read_value(reading, json, type, value);
    return df_reading_fail(reading, "%s", df_json_syntax_reason(&cursor, reading->arena));
}
