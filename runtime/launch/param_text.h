/* The value of a param from the text that sets it: a scalar as dflow/parse.h reads it, and any other type as JSON. */
#pragma once

#include <dflow/context.h>

/* NULL if it was read. Otherwise what was expected, such as "a whole number, but it has a fraction", which never quotes
 * the text: that may be a secret. Both the value and the message live in the arena. */
const char *df_read_param(df_arena *arena, const df_type *type, const char *text, void *value);
