#include <dflow/convert.h>

#include <dflow/parse.h>
#include <dflow/strings.h>

#include "runtime/values/messages.h"
#include "runtime/values/numbers/numeral.h"
#include "runtime/values/text/reserve.h"

static char *reserve(df_context *context) { return df_arena_bytes(&context->arena, DF_PRINT_ROOM); }

df_str df_bool_to_str(df_context *context, bool value) {
    (void)context;
    return value ? DF_STR("true") : DF_STR("false");
}

df_str df_int_to_str(df_context *context, int64_t value) {
    char *start = reserve(context);
    return df_finish_text(&context->arena, start, df_print_int(start, value));
}

df_str df_float_to_str(df_context *context, double value) {
    char *start = reserve(context);
    return df_finish_text(&context->arena, start, df_print_float(start, value));
}

df_str df_decimal_to_str(df_context *context, df_decimal value, int scale) {
    char *start = reserve(context);
    return df_finish_text(&context->arena, start, df_print_decimal(start, value, scale));
}

df_str df_timestamp_to_str(df_context *context, int64_t value) {
    char *start = reserve(context);
    return df_finish_text(&context->arena, start, df_print_timestamp(start, value));
}

df_str df_duration_to_str(df_context *context, int64_t value) {
    char *start = reserve(context);
    return df_finish_text(&context->arena, start, df_print_duration(start, value));
}

df_str df_bytes_to_escaped_str(df_context *context, df_str bytes) {
    char *start = df_arena_bytes(&context->arena, bytes.size * DF_BYTES_GROWTH);
    return df_finish_text(&context->arena, start, df_print_bytes(start, bytes));
}

bool df_bytes_to_str(df_context *context, df_str bytes, df_str *result) {
    size_t valid = df_utf8_valid_size(bytes);
    *result = bytes;
    return valid == bytes.size ||
           df_fault(context, "cannot convert %s: it is not UTF-8 at byte %zu", df_show_text(bytes).text, valid);
}

static bool check(df_context *context, df_str text, df_kind kind, df_text_problem problem) {
    return problem == DF_READABLE || df_fault(context, "cannot convert %s: expected %s%s", df_show_text(text).text,
                                              df_text_expected(kind), df_text_problem_clause(problem));
}

bool df_str_to_bool(df_context *context, df_str text, bool *result) {
    return check(context, text, DF_BOOL, df_parse_bool(text, result));
}

bool df_str_to_int(df_context *context, df_str text, int64_t *result) {
    return check(context, text, DF_INT, df_parse_int(text, result));
}

bool df_str_to_float(df_context *context, df_str text, double *result) {
    return check(context, text, DF_FLOAT, df_parse_float(text, false, result));
}

bool df_str_to_decimal(df_context *context, df_str text, int scale, df_decimal *result) {
    return check(context, text, DF_DECIMAL, df_parse_rounded_decimal(text, scale, result));
}

bool df_str_to_timestamp(df_context *context, df_str text, int64_t *result) {
    return check(context, text, DF_TIMESTAMP, df_parse_timestamp(text, NULL, result));
}

bool df_str_to_duration(df_context *context, df_str text, int64_t *result) {
    return check(context, text, DF_DURATION, df_parse_duration(text, false, result));
}
