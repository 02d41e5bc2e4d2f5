/* MySQL's binary JSON. */
#pragma once

#include <dflow/arena.h>
#include <dflow/value.h>

/* Replaces it with the very text that the server would give. False if it is malformed. */
bool df_mysql_json_spell(df_arena *arena, df_str *value);
