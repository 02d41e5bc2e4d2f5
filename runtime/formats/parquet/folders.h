/* Spark, Hive, pyarrow and DuckDB keep the columns that they partition by only in the names of `field=value` folders.
 */
#pragma once

#include "runtime/formats/reading.h"

/* The text of the innermost folder of `path` for that field, with its escapes undone. False if there is none. */
bool df_find_folder_value(df_arena *arena, const char *path, df_str field, df_str *text);
/* `type` may be optional. */
bool df_read_folder_value(df_reading *reading, df_str text, const df_type *type, void *value);
