/* The functions of stdlib/patterns.dflow: regular expressions in RE2's syntax, matched by code point in time linear in
 * the text. The context keeps a bounded number of compiled patterns, by their text. A bad pattern is a fault. */
#pragma once

#include <dflow/context.h>

df_optional_str df_pattern_problem(df_context *context, df_str pattern);
bool df_pattern_matches(df_context *context, df_str text, df_str pattern, bool *result);
bool df_pattern_extract(df_context *context, df_str text, df_str pattern, int64_t group, df_optional_str *result);
bool df_pattern_captures(df_context *context, df_str text, df_str pattern, df_optional_list *result);
