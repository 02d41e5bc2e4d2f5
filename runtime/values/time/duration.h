#pragma once

#include <dflow/parse.h>

/* A whole number and its unit, such as `5s` or `10_500ms`. */
df_text_problem df_parse_duration_literal(df_str text, int64_t *value);
