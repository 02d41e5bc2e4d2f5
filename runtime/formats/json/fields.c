#include "runtime/formats/json/fields.h"

#include "runtime/base/nearest.h"
#include "runtime/formats/json/syntax.h"

size_t df_json_find_field(df_field_finder *finder, df_arena *scratch, df_str key) {
    df_str name;
    return df_json_unquote(scratch, key, &name) ? df_find_field(finder, name) : finder->record->field_count;
}

void df_json_find_members(df_arena *arena, df_str object, const df_type *record, df_str *members) {
    for (size_t i = 0; i < record->field_count; i++) members[i] = DF_STR("");
    df_field_finder finder = {record, .arena = arena};
    df_json_cursor cursor = df_json_cursor_over(object);
    for (df_str key, value; df_json_next_member(&cursor, &key, &value);) {
        size_t field = df_json_find_field(&finder, arena, key);
        if (field < record->field_count) members[field] = value;
    }
}

df_str df_json_nearest_key(df_arena *arena, df_str object, const df_type *record, df_str name) {
    df_nearest nearest = df_nearest_to(name.data, name.size);
    df_field_finder finder = {record, .arena = arena};
    df_json_cursor cursor = df_json_cursor_over(object);
    for (df_str key, value; df_json_next_member(&cursor, &key, &value);)
        if (df_json_find_field(&finder, arena, key) == record->field_count)
            df_nearest_offer(&nearest, key.data + 1, key.size - 2);
    return (df_str){nearest.best, nearest.best_size};
}
