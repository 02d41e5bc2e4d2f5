#pragma once

#include <dflow/strings.h>

DF_INLINE bool df_utf8_continues(char byte) { return (byte & 0xc0) == 0x80; }

/* The size of the valid code point that starts `text`, which is not empty, or 0 if there is none. */
size_t df_utf8_first_size(df_str text);
