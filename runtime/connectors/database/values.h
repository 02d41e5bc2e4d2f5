/* Values in the format of dflow/wire.h, and their types, as text. */
#pragma once

#include <dflow/arena.h>
#include <dflow/buffer.h>
#include <dflow/value.h>

/* For a message, and so cut short. */
const char *df_show_value(df_arena *arena, const df_type *type, df_cursor value);
/* As the language spells it. */
const char *df_show_type(df_arena *arena, const df_type *type);

/* Takes the value off the cursor. */
void df_put_as_json(df_buffer *text, df_arena *scratch, const df_type *type, df_cursor *value);
