/* Matches the keys of a JSON object with the fields of a record, exactly. The text has been checked. */
#pragma once

#include "runtime/formats/name_index.h"

/* As `df_find_field`, for a key with its quotes. */
size_t df_json_find_field(df_field_finder *finder, df_arena *scratch, df_str key);
/* The value for each field, which is that of the last of equal keys, or is empty if there is none. */
void df_json_find_members(df_arena *arena, df_str object, const df_type *record, df_str *members);
/* The key, without its quotes, that names no field and is nearly `name`. Its data is NULL if there is none. */
df_str df_json_nearest_key(df_arena *arena, df_str object, const df_type *record, df_str name);
