/* Bools, params and the words for problems. Numbers, times and bytes are read in their own folders. */
#include <dflow/parse.h>

#include <dflow/strings.h>

#include <assert.h>

#include "runtime/values/scanner.h"
#include "runtime/values/time/duration.h"

const char *df_text_expected(df_kind kind) {
    static const char *const expected[] = {
        [DF_BOOL] = "true or false",
        [DF_INT] = "a whole number",
        [DF_FLOAT] = "a number",
        [DF_DECIMAL] = "a decimal number",
        [DF_STRING] = "UTF-8 text",
        [DF_BYTES] = "bytes",
        [DF_TIMESTAMP] = "a timestamp such as 2026-01-31T09:30:00Z",
        [DF_DURATION] = "a number of milliseconds",
    };
    assert(kind < DF_COUNT(expected));
    return expected[kind];
}

const char *df_text_problem_clause(df_text_problem problem) {
    switch (problem) {
    case DF_TEXT_OUT_OF_RANGE: return ", but it is out of range";
    case DF_TEXT_HAS_FRACTION: return ", but it has a fraction";
    case DF_TEXT_TOO_PRECISE: return ", but it has too many fraction digits";
    case DF_TEXT_NO_SUCH_TIME: return ", but there is no such date or time";
    case DF_TEXT_AMBIGUOUS_DATE: return ", but the order of its day, month and year is not certain";
    default: return "";
    }
}

df_text_problem df_parse_bool(df_str text, bool *value) {
    *value = df_str_equal(text, DF_STR("true"));
    if (*value | df_str_equal(text, DF_STR("false"))) return DF_READABLE;
    df_scanner in = df_scan_trimmed(text);
    *value = df_scan_rest_is(in, "1") || df_scan_rest_is(in, "t") || df_scan_rest_is(in, "true");
    bool is_false = df_scan_rest_is(in, "0") || df_scan_rest_is(in, "f") || df_scan_rest_is(in, "false");
    return *value || is_false ? DF_READABLE : DF_TEXT_MALFORMED;
}

static df_text_problem parse_optional_param(const df_type *type, df_str text, void *value) {
    bool is_text = type->item->kind == DF_STRING || type->item->kind == DF_BYTES;
    memset(value, 0, type->size);
    if (!is_text && (text.size == 0 || df_str_equal(text, DF_STR("null")))) return DF_READABLE;
    ((bool *)value)[type->item->size] = true;
    return df_parse_param(type->item, text, value);
}

df_text_problem df_parse_param(const df_type *type, df_str text, void *value) {
    switch (type->kind) {
    case DF_BOOL: return df_parse_bool(text, value);
    case DF_INT: return df_parse_any_int(text, value);
    case DF_FLOAT: return df_parse_any_float(text, false, value);
    case DF_DECIMAL: return df_parse_any_decimal(text, type->scale, false, value);
    case DF_TIMESTAMP: return df_parse_any_timestamp(text, NULL, value);
    case DF_DURATION: return df_parse_duration_literal(text, value);
    case DF_OPTIONAL: return parse_optional_param(type, text, value);
    default:
        assert(type->kind == DF_STRING || type->kind == DF_BYTES);
        *(df_str *)value = text;
        return type->kind == DF_BYTES || df_utf8_valid(text) ? DF_READABLE : DF_TEXT_MALFORMED;
    }
}

const char *df_param_expected(const df_type *type) {
    if (type->kind == DF_OPTIONAL) type = type->item;
    return type->kind == DF_DURATION ? "a duration such as 250ms, 5s, 10m, 2h or 7d" : df_text_expected(type->kind);
}
