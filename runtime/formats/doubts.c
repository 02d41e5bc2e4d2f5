#include "runtime/formats/doubts.h"

#include <stdarg.h>

#include <dflow/hash.h>

#include "runtime/formats/time_patterns.h"

void df_doubt_field(df_doubter *doubter, const df_field *field, const char *format, ...) {
    df_preamble *preamble = doubter->preamble;
    if (preamble->doubt_count == DF_MOST_DOUBTS) return;
    va_list arguments;
    va_start(arguments, format);
    const char *doubt = df_arena_vprintf(doubter->scratch, format, arguments);
    va_end(arguments);
    preamble->doubts[preamble->doubt_count++] =
        (df_doubt){df_arena_printf(doubter->arena, "field `%.*s`%s", (int)field->name.size, field->name.data, doubt),
                   doubter->line, df_hash_combine(df_hash_str(field->name), df_hash_int((intptr_t)format))};
}

void df_doubt_absence(df_doubter *doubter, const df_field *field, const char *what, df_str nearest) {
    df_doubt_field(doubter, field, " is null, since no %s has that name; did you mean %s? If not, declare that too",
                   what, df_excerpt(doubter->scratch, nearest));
}

void df_examine_time(df_doubter *doubter, const df_style *style, const df_field *field, df_str text) {
    if (df_without_optional(field->type)->kind != DF_TIMESTAMP || style->time_format) return;
    const char *other_reading = df_other_reading_of_time(doubter->scratch, text);
    if (other_reading && df_parse_any_timestamp(text, NULL, &(int64_t){0}) == DF_READABLE)
        df_doubt_field(doubter, field, ": %s is read as milliseconds since 1970; %s",
                       df_excerpt(doubter->scratch, text), other_reading);
}
