#include "runtime/formats/column_names.h"

#include <dflow/strings.h>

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

bool df_names_are_alike(df_arena *arena, df_str one, df_str other) {
    df_str simple = simplify(arena, one, ANY_SPACING);
    return df_str_equal(one, other) || (simple.size && df_str_equal(simple, simplify(arena, other, ANY_SPACING)));
}

static void match_alike(df_arena *arena, df_names fields, df_names columns, Likeness likeness, df_name_match *match) {
    df_str *names = DF_NEW_ARRAY(arena, df_str, columns.count);
    for (uint32_t column = 0; column < columns.count; column++)
        names[column] = simplify(arena, columns.names[column], likeness);
    df_name_index index = df_index_names(arena, (df_names){names, columns.count});
    for (uint32_t i = 0; i < fields.count; i++) {
        if (match->columns[i] != DF_NO_COLUMN) continue;
        df_str wanted = simplify(arena, fields.names[i], likeness);
        if (!wanted.size && likeness != EXACT) continue;
        for (uint32_t column = df_find_name(&index, wanted); column != DF_NO_COLUMN;
             column = index.next_equal[column]) {
            if (match->is_taken[column]) continue;
            if (match->columns[i] != DF_NO_COLUMN && !match->doubled) match->doubled = &fields.names[i];
            match->matched_count += match->columns[i] == DF_NO_COLUMN;
            match->columns[i] = column;
            match->is_taken[column] = true;
        }
    }
}

df_name_match df_match_names(df_arena *arena, df_names fields, df_names columns) {
    df_name_match match = {DF_NEW_ARRAY(arena, uint32_t, fields.count),
                           .is_taken = DF_NEW_ARRAY(arena, bool, columns.count)};
    for (uint32_t i = 0; i < fields.count; i++) match.columns[i] = DF_NO_COLUMN;
    for (Likeness likeness = EXACT; likeness <= ANY_SPACING && match.matched_count < fields.count; likeness++)
        match_alike(arena, fields, columns, likeness, &match);
    return match;
}

const char *df_list_columns(df_arena *arena, df_names columns) {
    const char *list = columns.count == 1 ? "; its only column is " : "; its columns are ";
    for (uint32_t column = 0; column < columns.count && column < SHOWN_COLUMNS; column++)
        list = df_arena_printf(arena, "%s%s%s", list, column ? ", " : "", df_excerpt(arena, columns.names[column]));
    if (columns.count <= SHOWN_COLUMNS) return list;
    return df_arena_printf(arena, "%s and %u more", list, columns.count - SHOWN_COLUMNS);
}
