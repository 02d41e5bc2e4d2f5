/* Looks over the first record of a JSON input for keys that nearly name a field, and for times in another unit. */
#pragma once

#include "runtime/formats/json/layout.h"

/* `text` starts the input, and `preamble` has been read from it. */
void df_json_find_doubts(const df_json_codec *codec, df_arena *arena, df_str text, df_preamble *preamble);
