/* What the text formats share besides reading values: their settings for time, the start of an input, and writing. */
#pragma once

#include <dflow/codec.h>

extern const df_style df_plain_style;

/* Takes `zone` and `timeFormat`. */
bool df_style_configure(df_style *style, df_arena *arena, df_settings settings, df_status *status);

/* Sets `preamble->bytes` to the size of the byte order mark, if there is one. Fails for UTF-16, and returns false
 * without failing while the text is too short to tell. */
bool df_skip_byte_order_mark(df_str text, bool last, df_preamble *preamble, df_status *status);

/* Appends a value that is neither optional nor nested, without quotes or escapes. */
void df_write_scalar(df_buffer *text, const df_style *style, const df_type *type, const void *value);
