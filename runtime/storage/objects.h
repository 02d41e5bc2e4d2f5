/* What the listings of all storages have in common. */
#pragma once

#include "runtime/storage/storage.h"

/* True if a part of the name starts with `.`. */
bool df_object_is_hidden(const char *name);
/* Frees `found`, a buffer of df_object. */
df_objects df_objects_sorted(df_arena *arena, df_buffer *found);
