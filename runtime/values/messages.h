/* Values as they stand in a message. The text is a temporary that lasts to the end of the full expression:
 * `df_fault(context, "%s is too large", df_show_float(value).text)`. */
#pragma once

#include <dflow/print.h>

typedef struct df_shown {
    char text[DF_EXCERPT_ROOM + 1];
} df_shown;

df_shown df_show_float(double value);
df_shown df_show_decimal(df_decimal value, int scale);
df_shown df_show_text(df_str text);
