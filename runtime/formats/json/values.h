/* Between JSON text and values of any type. */
#pragma once

#include "runtime/formats/reading.h"

/* `json` is one value whose syntax has been checked, with no space around it. Strings may be views into it. */
bool df_json_read_value(df_reading *reading, df_str json, const df_type *type, void *value);
/* The same for any text in UTF-8. */
bool df_json_read_text(df_reading *reading, df_str text, const df_type *type, void *value);
/* Checked text in the form of a `json` value (see dflow/json.h). */
df_str df_json_minify(df_arena *arena, df_str json);

void df_json_write_value(df_buffer *text, const df_style *style, const df_type *type, const void *value);
/* One code point inside a string, in at most DF_JSON_GROWTH bytes. */
char *df_json_put_code_point(char *to, uint32_t code_point);
