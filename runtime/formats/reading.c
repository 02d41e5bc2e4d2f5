#include "runtime/formats/reading.h"

#include <stdarg.h>
#include <string.h>

#include "runtime/formats/advice.h"

const char *df_excerpt(df_arena *arena, df_str text) {
    char excerpt[DF_EXCERPT_ROOM];
    return df_arena_text(arena, excerpt, (size_t)(df_print_excerpt(excerpt, text) - excerpt));
}

bool df_reading_fail(df_reading *reading, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    reading->problem = df_arena_vprintf(reading->arena, format, arguments);
    va_end(arguments);
    reading->path = "";
    return false;
}

bool df_reading_in_field(df_reading *reading, df_str name) {
    reading->path = df_arena_printf(reading->arena, ".%.*s%s", (int)name.size, name.data, reading->path);
    return false;
}

bool df_reading_in_item(df_reading *reading, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *item = df_arena_vprintf(reading->arena, format, arguments);
    va_end(arguments);
    reading->path = df_arena_printf(reading->arena, "[%s]%s", item, reading->path);
    return false;
}

const char *df_reading_reason(const df_reading *reading) {
    const char *path = reading->path;
    if (!*path) return reading->problem;
    bool is_field = *path == '.';
    return df_arena_printf(reading->arena, "%s `%s`: %s", is_field ? "field" : "item", path + is_field,
                           reading->problem);
}

static const char *expected_text(const df_reading *reading, const df_type *type) {
    switch (type->kind) {
    case DF_JSON: return "a JSON value";
    case DF_LIST: return "a JSON array";
    case DF_MAP:
    case DF_RECORD: return "a JSON object";
    case DF_DECIMAL: return df_arena_printf(reading->arena, "a number that fits decimal(%d)", type->scale);
    case DF_TIMESTAMP:
        return reading->style->time_format ? "a timestamp as `timeFormat` describes it" : df_text_expected(type->kind);
    default: return df_text_expected(type->kind);
    }
}

bool df_reading_mismatch(df_reading *reading, const char *found, const df_type *expected) {
    return df_reading_fail(reading, "found %s, expected %s", found, expected_text(reading, expected));
}

bool df_read_missing(df_reading *reading, const char *found, const df_type *type, void *value) {
    if (type->kind != DF_OPTIONAL)
        return df_reading_fail(reading, "found %s, expected %s; add `?` to its type if it may be missing", found,
                               expected_text(reading, type));
    memset(value, 0, type->size);
    return true;
}

static df_text_problem parse_scalar(df_reading *reading, df_str text, const df_type *type, void *value) {
    const df_style *style = reading->style;
    switch (type->kind) {
    case DF_BOOL: return df_parse_bool(text, value);
    case DF_INT: return df_parse_int(text, value);
    case DF_FLOAT: return df_parse_float(text, style->decimal_comma, value);
    case DF_DECIMAL: return df_parse_decimal(text, type->scale, style->decimal_comma, value);
    case DF_TIMESTAMP: return df_parse_styled_timestamp(text, style, value);
    case DF_DURATION: return df_parse_duration(text, style->decimal_comma, value);
    case DF_BYTES: *(df_str *)value = df_parse_bytes(reading->arena, text); return DF_READABLE;
    default: *(df_str *)value = text; return DF_READABLE;
    }
}

bool df_read_scalar(df_reading *reading, df_str text, const df_type *type, void *value) {
    df_text_problem problem = parse_scalar(reading, text, type, value);
    return problem == DF_READABLE ||
           df_reading_fail(reading, "found %s, expected %s%s%s", df_excerpt(reading->arena, text),
                           expected_text(reading, type), df_text_problem_clause(problem),
                           df_advice_on_text(reading, text, type, problem));
}
