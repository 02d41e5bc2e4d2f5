#pragma once

#include <dflow/parse.h>

/* As df_parse_decimal, but digits past the scale round half away from zero. */
df_text_problem df_parse_rounded_decimal(df_str text, int scale, df_decimal *value);

/* As df_parse_decimal, for a value that must fit 64 bits. */
df_text_problem df_parse_scaled_int(df_str text, int scale, bool comma, int64_t *value);
