/* JSON for expressions, and for any code that has a value and the description of its type.
 *
 * A `json` value is valid text without spaces, in which an object has each key once (the last value, in the place of
 * the first). Numbers keep their text, and strings are escaped as `df_json_write` escapes them. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/context.h>

/* Appends the value as `json()` writes it, without a line end. */
void df_json_write(df_buffer *text, const df_type *type, const void *value);
/* Appends UTF-8 text as a JSON string, with its quotes. It reads up to DF_PADDING bytes past the text. */
void df_json_write_string(df_buffer *text, df_str string);

/* `toJson`: the same text, in the context's arena. */
df_str df_json_text(df_context *context, const df_type *type, const void *value);
/* `json as T`: reads the text as `json()` does, or faults. Strings in the value may be views into `json`. */
bool df_json_read(df_context *context, df_str json, const df_type *type, void *value);

/* `parseJson`, which faults. */
bool df_json_parse(df_context *context, df_str text, df_str *json);
/* `j["key"]` and `j[index]`. Null for JSON's null, for what is not there, and for a value of another kind. */
df_optional_str df_json_member(df_context *context, df_str json, df_str key);
df_optional_str df_json_item(df_context *context, df_str json, int64_t index);
