/* Operations on a value of any type, from its description. Each agrees with the code that is generated for the type. */
#pragma once

#include <dflow/arena.h>
#include <dflow/value.h>

/* Below, at or above 0. Records and lists go item by item and maps by their sorted entries; null is last, and -0.0 is
 * 0.0. */
int df_any_compare(const df_type *type, const void *left, const void *right);
bool df_any_equal(const df_type *type, const void *left, const void *right);

/* For a type that can be a key. An optional that is present hashes as its value, a record as its fields combined from
 * the first on, and a list as its length and then its items. */
uint64_t df_any_hash(const df_type *type, const void *value);

/* Replaces all that the value points to with copies in the arena, which it then owns. */
void df_any_keep(df_arena *arena, const df_type *type, void *value);

/* Gives up ownership of the lists and maps whose heads are part of the value (see list.h). */
void df_any_share(const df_type *type, void *value);
