#include "runtime/formats/csv/columns.h"

#include <string.h>

#include "runtime/base/nearest.h"

df_csv_match df_csv_match_header(df_arena *arena, const df_csv_codec *codec, const df_csv_record *header) {
    uint32_t count = header->cell_count < DF_CSV_MAX_COLUMNS ? (uint32_t)header->cell_count : DF_CSV_MAX_COLUMNS;
    df_str *names = DF_NEW_ARRAY(arena, df_str, count), *fields = DF_NEW_ARRAY(arena, df_str, codec->field_count);
    for (uint32_t column = 0; column < count; column++)
        names[column] = df_csv_trim(df_csv_unquote(arena, header->cells[column]));
    for (size_t i = 0; i < codec->field_count; i++) fields[i] = df_csv_trim(codec->fields[i].name);

    df_name_match found =
        df_match_names(arena, (df_names){fields, (uint32_t)codec->field_count}, (df_names){names, count});
    df_csv_match match = {names,
                          count,
                          .columns = found.columns,
                          .is_taken = found.is_taken,
                          .matched_count = found.matched_count,
                          .doubled = found.doubled ? &codec->fields[found.doubled - fields] : NULL};
    for (size_t i = 0; i < codec->field_count && !match.missing; i++)
        if (match.columns[i] == DF_NO_COLUMN && codec->fields[i].type->kind != DF_OPTIONAL)
            match.missing = &codec->fields[i];
    for (uint32_t column = 0; column < count; column++)
        if (names[column].size || found.is_taken[column]) match.needed_count = column + 1;
    return match;
}

df_str df_csv_nearest_column(const df_csv_match *match, df_str name) {
    df_nearest nearest = df_nearest_to(name.data, name.size);
    for (uint32_t column = 0; column < match->column_count; column++)
        if (!match->is_taken[column]) df_nearest_offer(&nearest, match->names[column].data, match->names[column].size);
    return (df_str){nearest.best, nearest.best_size};
}

static bool opens_json(df_str cell) {
    size_t brackets = 0;
    while (brackets < cell.size && (cell.data[brackets] == '[' || cell.data[brackets] == '{')) brackets++;
    return brackets && (brackets == cell.size || cell.data[brackets] == '"');
}

static const char *advice(df_arena *arena, const df_csv_codec *codec, const df_csv_match *match, df_str wanted) {
    for (uint32_t column = 0; column < match->column_count; column++) {
        df_str name = match->names[column];
        if (!df_utf8_valid(name) || memchr(name.data, '\0', name.size))
            return "; the header is not UTF-8: " DF_UTF8_ADVICE;
    }
    if (opens_json(match->names[0])) return "; if the file is JSON, read it with `json()`";
    df_str nearest = df_csv_nearest_column(match, wanted);
    if (nearest.data) return df_arena_printf(arena, "; did you mean %s?", df_excerpt(arena, nearest));
    if (match->matched_count) return "; add `?` to its type if it may be missing";
    if (match->column_count == 1 && codec->field_count > 1) return "; name what separates cells with `delimiter:`";
    return "; if the file has no header, set `header: false`";
}

bool df_csv_match_fail(df_arena *arena, const df_csv_codec *codec, const df_csv_match *match, df_status *status) {
    bool is_doubled = df_csv_match_is_complete(codec, match);
    const df_field *missing = match->missing ? match->missing : codec->fields;
    df_str name = is_doubled ? match->doubled->name : missing->name;
    df_fail(status, DF_BAD_DATA, "the header has %s `%.*s`%s%s", is_doubled ? "more than one column" : "no column",
            (int)name.size, name.data, df_list_columns(arena, (df_names){match->names, match->column_count}),
            is_doubled ? "" : advice(arena, codec, match, name));
    return false;
}
