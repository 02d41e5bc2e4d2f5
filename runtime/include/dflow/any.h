/* Operations on a value of any type, from its description. Each agrees with the code that is generated for the type. */
#pragma once

#include <dflow/arena.h>
#include <dflow/buffer.h>
#include <dflow/hash.h>

DF_INLINE int df_int_compare(int64_t left, int64_t right) { return (left > right) - (left < right); }
DF_INLINE int df_float_compare(double left, double right) { return (left > right) - (left < right); }

DF_INLINE uint64_t df_hash_float(double value) {
    value += 0.0; /* Turns -0.0 into 0.0. */
    return df_hash_int((int64_t)df_load64(&value));
}

/* Below, at or above 0. Records and lists go item by item and maps by their sorted entries; null is last, and -0.0 is
 * 0.0. */
int df_any_compare(const df_type *type, const void *left, const void *right);
/* `==`. It ignores the order of the keys in a `json`, which order and hash do not, since that shows in the output. */
bool df_any_equal(const df_type *type, const void *left, const void *right);
bool df_json_equal(df_str left, df_str right);

/* An optional that is present hashes as its value, a record as its fields combined from
 * the first on, and a list as its length and then its items. */
uint64_t df_any_hash(const df_type *type, const void *value);

/* Replaces all that the value points to with copies in the arena, which it then owns. */
void df_any_keep(df_arena *arena, const df_type *type, void *value);

/* About as many bytes as `df_any_keep` would take. */
size_t df_any_measure(const df_type *type, const void *value);

/* The format of dflow/wire.h, with maps in key order, so that equal values give equal bytes. */
void df_any_put(df_buffer *buffer, const df_type *type, const void *value);
/* Strings are views into the bytes, and lists and maps are built in the arena. What the type does not describe is
 * zeroed in the items of those, and left alone in `value`. */
void df_any_get(df_arena *arena, df_cursor *cursor, const df_type *type, void *value);
/* The same, but that strings are copied into the arena. */
void df_any_get_kept(df_arena *arena, df_cursor *cursor, const df_type *type, void *value);

/* Gives up ownership of the lists and maps whose heads are part of the value (see list.h). */
void df_any_share(const df_type *type, void *value);
