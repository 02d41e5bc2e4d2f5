/* The types of stored state: saving them, telling whether state of one fits another, and converting it. These types
 * describe bytes in the format of dflow/wire.h, so their sizes and offsets mean nothing. */
#pragma once

#include <dflow/snapshot.h>

#include "runtime/checkpoint/manifest.h"

/* Both live in the arena. */
df_str df_schema_save(df_arena *arena, const df_type *type);
const df_type *df_schema_load(df_arena *arena, df_str saved);

/* NULL if the stored state can be restored as `wanted`; otherwise a sentence that says what has changed. Settings or a
 * type that are NULL are not known yet, and pass. */
const char *df_schema_problem(df_arena *arena, df_schema stored, df_schema wanted);
df_schema df_schema_of(df_arena *arena, const df_stored_operator *stored);

/* Whether it is keyed state, whose first two fields are the hash and the packed key. */
bool df_schema_is_of_entries(const df_type *type);
/* A join's null key is empty, whatever its type, and so may be all that stands before a window's end. */
bool df_is_null_key(df_str packed, const df_type *type);

/* Both read one value. The first needs types that fit. */
void df_schema_convert(df_cursor *value, const df_type *stored, const df_schema *wanted, df_buffer *converted);
void df_schema_write_json(df_cursor *value, const df_type *type, df_buffer *json);
