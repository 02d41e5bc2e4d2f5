/* Values as the JSON in which they pass to and from an SQL engine: see compiler/emit_sql/script.h. */
#pragma once

#include <dflow/buffer.h>

#include "compiler/graph/fold.h"

/* Describes the same memory as the type's own layout, in terms that make `json()` read what the engine wrote. */
const df_type *staged_layout(df_arena *arena, Types *types, Folder *folder, const Type *type);

/* `staged` is the description above. */
void staged_write(df_buffer *text, const df_type *layout, const df_type *staged, const void *value);
/* Mends in place what such reading leaves unfinished, which is the hex of bytes. Maps can then be written, but not
 * searched. */
void staged_finish(df_arena *arena, const df_type *layout, void *value);

/* Whether the file has a row that is too long to be read back. */
bool staged_has_long_line(const char *path);
