#include "runtime/formats/csv/columns.h"

#include <string.h>

#include "runtime/base/nearest.h"
#include "runtime/formats/line_ends.h"

typedef enum Likeness { EXACT, ANY_CASE, ANY_SPACING } Likeness;

enum { SHOWN_COLUMNS = 24, NO_BREAK_SPACE = 0xa0, BYTE_ORDER_MARK = 0xfeff };

static bool is_spacing(uint32_t code_point) {
    return code_point == ' ' || code_point == '_' || code_point == '-' || code_point == NO_BREAK_SPACE ||
           code_point == BYTE_ORDER_MARK || (code_point >= '\t' && code_point <= '\r');
}

/* Names are alike when these are equal. */
static df_str simplify(df_arena *arena, df_str name, Likeness likeness) {
    if (likeness == EXACT || !df_utf8_valid(name)) return name;
    df_context context = {0};
    df_str lower = df_str_lower(&context, name);
    char *start = df_arena_bytes(arena, lower.size), *to = start;
    for (const char *next = lower.data; next < lower.data + lower.size;) {
        uint32_t code_point = df_utf8_decode(&next);
        if (likeness != ANY_SPACING || !is_spacing(code_point)) to = df_utf8_encode(to, code_point);
    }
    df_context_free(&context);
    return df_str_between(start, to);
}

static void match_alike(df_arena *arena, const df_csv_codec *codec, Likeness likeness, bool *taken,
                        df_csv_match *match) {
    df_str *names = DF_NEW_ARRAY(arena, df_str, match->column_count);
    for (uint32_t column = 0; column < match->column_count; column++)
        names[column] = simplify(arena, match->names[column], likeness);
    for (size_t i = 0; i < codec->field_count; i++) {
        if (match->columns[i] != DF_NO_COLUMN) continue;
        df_str wanted = simplify(arena, df_csv_trim(codec->fields[i].name), likeness);
        for (uint32_t column = 0; column < match->column_count && (wanted.size || likeness == EXACT); column++) {
            if (taken[column] || !df_str_equal(names[column], wanted)) continue;
            if (match->columns[i] != DF_NO_COLUMN && !match->doubled) match->doubled = &codec->fields[i];
            match->matched_count += match->columns[i] == DF_NO_COLUMN;
            match->columns[i] = column;
            taken[column] = true;
        }
    }
}

df_csv_match df_csv_match_header(df_arena *arena, const df_csv_codec *codec, const df_csv_record *header) {
    uint32_t count = header->cell_count < DF_CSV_MAX_COLUMNS ? (uint32_t)header->cell_count : DF_CSV_MAX_COLUMNS;
    df_str *names = DF_NEW_ARRAY(arena, df_str, count);
    bool *taken = DF_NEW_ARRAY(arena, bool, count);
    df_csv_match match = {.names = names, .column_count = count};
    for (uint32_t column = 0; column < count; column++)
        names[column] = df_csv_trim(df_csv_unquote(arena, header->cells[column]));
    match.columns = DF_NEW_ARRAY(arena, uint32_t, codec->field_count);
    for (size_t i = 0; i < codec->field_count; i++) match.columns[i] = DF_NO_COLUMN;

    for (Likeness likeness = EXACT; likeness <= ANY_SPACING && match.matched_count < codec->field_count; likeness++)
        match_alike(arena, codec, likeness, taken, &match);
    for (size_t i = 0; i < codec->field_count && !match.missing; i++)
        if (match.columns[i] == DF_NO_COLUMN && codec->fields[i].type->kind != DF_OPTIONAL)
            match.missing = &codec->fields[i];
    for (uint32_t column = 0; column < count; column++)
        if (names[column].size || taken[column]) match.needed_count = column + 1;
    return match;
}

static void list_columns(df_buffer *message, df_arena *arena, const df_csv_match *match) {
    df_buffer_append_text(message, match->column_count == 1 ? "; its only column is " : "; its columns are ");
    for (uint32_t column = 0; column < match->column_count && column < SHOWN_COLUMNS; column++)
        df_buffer_printf(message, "%s%s", column ? ", " : "", df_excerpt(arena, match->names[column]));
    if (match->column_count > SHOWN_COLUMNS)
        df_buffer_printf(message, " and %u more", match->column_count - SHOWN_COLUMNS);
}

static bool is_taken(const df_csv_codec *codec, const df_csv_match *match, uint32_t column) {
    for (size_t i = 0; i < codec->field_count; i++)
        if (match->columns[i] == column) return true;
    return false;
}

static bool opens_json(df_str cell) {
    size_t brackets = 0;
    while (brackets < cell.size && (cell.data[brackets] == '[' || cell.data[brackets] == '{')) brackets++;
    return brackets && (brackets == cell.size || cell.data[brackets] == '"');
}

static const char *advice(df_arena *arena, const df_csv_codec *codec, const df_csv_match *match, df_str wanted) {
    df_nearest nearest = df_nearest_to(wanted.data, wanted.size);
    for (uint32_t column = 0; column < match->column_count; column++) {
        df_str name = match->names[column];
        if (!df_utf8_valid(name) || memchr(name.data, '\0', name.size))
            return "; the header is not UTF-8: " DF_UTF8_ADVICE;
        if (!is_taken(codec, match, column)) df_nearest_offer(&nearest, name.data, name.size);
    }
    if (opens_json(match->names[0])) return "; if the file is JSON, read it with `json()`";
    if (nearest.best)
        return df_arena_printf(arena, "; did you mean %s?",
                               df_excerpt(arena, (df_str){nearest.best, nearest.best_size}));
    if (match->matched_count) return "";
    if (match->column_count == 1 && codec->field_count > 1) return "; name what separates cells with `delimiter:`";
    return "; if the file has no header, set `header: false`";
}

bool df_csv_match_fail(df_arena *arena, const df_csv_codec *codec, const df_csv_match *match, df_status *status) {
    bool is_doubled = df_csv_match_is_complete(codec, match);
    const df_field *missing = match->missing ? match->missing : codec->fields;
    df_str name = is_doubled ? match->doubled->name : missing->name;
    df_buffer message = {0};
    df_buffer_printf(&message, "the header has %s `%.*s`", is_doubled ? "more than one column" : "no column",
                     (int)name.size, name.data);
    list_columns(&message, arena, match);
    df_fail(status, DF_BAD_DATA, "%.*s%s", (int)message.size, message.data,
            is_doubled ? "" : advice(arena, codec, match, name));
    df_buffer_free(&message);
    return false;
}
