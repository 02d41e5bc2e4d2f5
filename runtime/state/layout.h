/* Descriptions of the structs that operators keep. From one, the store can copy, measure, save and restore the struct.
 * A member that it leaves out is a cache: it is never saved, and is zero after a restore. */
#pragma once

#include <dflow/arena.h>
#include <dflow/expression.h>

extern const df_type df_bool_type, df_int_type, df_timestamp_type, df_string_type;

/* The descriptions live in the arena. */
const df_type *df_record_type(df_arena *arena, size_t size, const df_field *fields, size_t count);
const df_type *df_list_type(df_arena *arena, const df_type *item);
const df_type *df_optional_type(df_arena *arena, const df_type *item, size_t size);
/* A df_str that holds a value in the format of dflow/wire.h. */
const df_type *df_packed_type(df_arena *arena, const df_type *value);

#define DF_MEMBER(Struct, member, type) \
    { DF_TEXT(#member), type, offsetof(Struct, member) }
/* A field of a record that exists only as stored. */
#define DF_STORED(name, type) \
    { DF_TEXT(#name), type, 0 }
#define DF_RECORD_TYPE(arena, size, ...) \
    df_record_type(arena, size, (df_field[]){__VA_ARGS__}, sizeof((df_field[]){__VA_ARGS__}) / sizeof(df_field))

static inline size_t df_aligned_size(size_t size) {
    return (size + DF_ARENA_ALIGNMENT - 1) & -(size_t)DF_ARENA_ALIGNMENT;
}

/* Of the first string or list in a value, both of which start with their pointer; or -1. */
ptrdiff_t df_first_pointer_offset(const df_type *type);
