#include "runtime/formats/advice.h"
#include "runtime/formats/csv/csv.h"
#include "runtime/formats/csv/record.h"
#include "runtime/formats/json/values.h"

bool df_csv_is_given_null(const df_csv_codec *codec, df_str text) {
    const df_str *nulls = codec->nulls.items;
    for (int64_t i = 0; i < codec->nulls.count; i++)
        if (df_str_equal(text, nulls[i]) || df_str_equal(df_csv_trim(text), nulls[i])) return true;
    return false;
}

bool df_csv_is_usual_null(df_str text) {
    df_str word = df_csv_trim(text);
    return word.size == 0 || df_str_equal(word, DF_STR("NA")) || df_str_equal(word, DF_STR("N/A")) ||
           df_str_equal(word, DF_STR("NaN")) || df_str_equal(word, DF_STR("null")) ||
           df_str_equal(word, DF_STR("NULL")) || df_str_equal(word, DF_STR("\\N"));
}

static bool is_missing(const df_csv_codec *codec, df_str text, const df_type *type) {
    if (df_is_text(type)) return false;
    return df_csv_is_given_null(codec, text) ||
           (df_is_text(df_without_optional(type)) ? text.size == 0 : df_csv_is_usual_null(text));
}

/* Adds to the problem with a word. Returns false. */
static DF_COLD bool advise(df_reading *reading, df_str text, const df_type *type) {
    if (!df_is_mere_word(text)) return false;
    return df_reading_fail(
        reading, "%s; if it stands for a missing value, %slist it in `nulls:`, but delete a line of totals or notes",
        reading->problem, type->kind == DF_OPTIONAL ? "" : "add `?` to the type and ");
}

bool df_csv_read_cell(df_reading *reading, const df_csv_codec *codec, df_str text, const df_type *type, void *value) {
    if (is_missing(codec, text, type)) {
        bool needs_words = type->kind != DF_OPTIONAL && text.size;
        return df_read_missing(reading, needs_words ? df_excerpt(reading->arena, text) : "an empty cell", type, value);
    }
    if (df_is_nested(df_without_optional(type))) return df_json_read_text(reading, text, type, value);
    return df_read_scalar(reading, text, df_make_present(type, value), value) || advise(reading, text, type);
}
