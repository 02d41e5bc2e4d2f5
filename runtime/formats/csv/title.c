#include "runtime/formats/csv/title.h"

#include "runtime/formats/line_ends.h"

static bool resembles_row(df_reading *reading, const df_csv_codec *codec, const df_csv_match *header,
                          const df_csv_record *record) {
    if (record->cell_count < header->needed_count || record->filled_count > header->column_count) return false;
    bool is_all_text = true;
    for (size_t i = 0; i < codec->field_count; i++) {
        const df_type *type = df_without_optional(codec->fields[i].type);
        uint32_t column = header->columns[i];
        if (column == DF_NO_COLUMN || df_is_text(type) || df_is_nested(type)) continue;
        is_all_text = false;
        df_decimal any_scalar;
        if (df_read_scalar(reading, record->cells[column].text, type, &any_scalar)) return true;
    }
    return is_all_text;
}

bool df_csv_title_has_row(df_arena *arena, const df_csv_codec *codec, df_str title, const df_csv_match *header,
                          char delimiter) {
    df_style style = codec->style;
    style.decimal_comma = delimiter == ';';
    df_reading reading = {.style = &style, .arena = arena};
    df_csv_record record = {0};
    bool has_row = false;
    for (const char *next = title.data, *end = next + title.size; next != end && !has_row;) {
        df_csv_split(&record, df_str_between(next, end), delimiter);
        has_row = !df_csv_is_blank(&record) && resembles_row(&reading, codec, header, &record);
        next = df_after_line_end(record.raw.data + record.raw.size, end, true);
    }
    df_buffer_free(&record.storage);
    return has_row;
}
