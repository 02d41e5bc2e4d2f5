/* `as` to and from string, which writes and reads values as the formats do. Faults are as in numbers.h. Conversions
 * between numbers are there and in decimal.h. */
#pragma once

#include <dflow/context.h>

df_str df_bool_to_str(df_context *context, bool value);
df_str df_int_to_str(df_context *context, int64_t value);
df_str df_float_to_str(df_context *context, double value);
df_str df_decimal_to_str(df_context *context, df_decimal value, int scale);
df_str df_timestamp_to_str(df_context *context, int64_t value);
df_str df_duration_to_str(df_context *context, int64_t value);
/* `as string`, which faults unless the bytes are UTF-8. A string is its bytes as it stands. */
bool df_bytes_to_str(df_context *context, df_str bytes, df_str *result);
/* `${}`, which writes `\xNN` instead. */
df_str df_bytes_to_escaped_str(df_context *context, df_str bytes);

bool df_str_to_bool(df_context *context, df_str text, bool *result);
bool df_str_to_int(df_context *context, df_str text, int64_t *result);
bool df_str_to_float(df_context *context, df_str text, double *result);
/* Unlike a format, this rounds digits past the scale, as every `as decimal(s)` does. */
bool df_str_to_decimal(df_context *context, df_str text, int scale, df_decimal *result);
bool df_str_to_timestamp(df_context *context, df_str text, int64_t *result);
bool df_str_to_duration(df_context *context, df_str text, int64_t *result);
