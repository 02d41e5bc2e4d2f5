#include "runtime/formats/json/doubts.h"

#include "runtime/formats/doubts.h"
#include "runtime/formats/json/fields.h"

enum { LONGEST_EXAMINED_BYTES = 1 << 20 };

typedef struct Examiner {
    df_doubter doubter;
    const df_style *style;
    size_t absence_count;
} Examiner;

static void examine_value(Examiner *examiner, const df_field *field, const df_type *type, df_str json);

static void examine_object(Examiner *examiner, const df_type *record, df_str object) {
    df_arena *scratch = examiner->doubter.scratch;
    df_str *members = DF_NEW_ARRAY(scratch, df_str, record->field_count);
    df_json_find_members(scratch, object, record, members);
    for (size_t i = 0; i < record->field_count; i++) {
        const df_field *field = &record->fields[i];
        if (members[i].size) {
            examine_value(examiner, field, df_without_optional(field->type), members[i]);
        } else if (field->type->kind == DF_OPTIONAL && examiner->absence_count++ < DF_MOST_ABSENCES_EXAMINED) {
            df_str nearest = df_json_nearest_key(scratch, object, record, field->name);
            if (nearest.data) df_doubt_absence(&examiner->doubter, field, "key", nearest);
        }
    }
}

static void examine_value(Examiner *examiner, const df_field *field, const df_type *type, df_str json) {
    df_json_cursor cursor = df_json_cursor_over(json);
    df_str item;
    size_t is_quoted = json.data[0] == '"';
    if (type->kind == DF_RECORD && json.data[0] == '{')
        examine_object(examiner, type, json);
    else if (type->kind == DF_LIST && json.data[0] == '[' && df_json_next_item(&cursor, &item))
        examine_value(examiner, field, df_without_optional(type->item), item);
    else
        df_examine_time(&examiner->doubter, examiner->style, field,
                        (df_str){json.data + is_quoted, json.size - 2 * is_quoted});
}

void df_json_find_doubts(const df_json_codec *codec, df_arena *arena, df_str text, df_preamble *preamble) {
    size_t size = (size_t)df_least((int64_t)(text.size - preamble->bytes), LONGEST_EXAMINED_BYTES);
    df_json_cursor cursor = df_json_cursor_over((df_str){text.data + preamble->bytes, size});
    df_json_skip_space(&cursor);
    df_arena scratch = {0};
    Examiner examiner = {{preamble, arena, &scratch, preamble->lines + cursor.line_ends}, .style = &codec->style};
    const df_type *row = df_without_optional(codec->row);
    df_str record;
    if (row->kind == DF_RECORD && df_json_skip_value(&cursor, &record) && record.data[0] == '{')
        examine_object(&examiner, row, record);
    df_arena_free(&scratch);
}
