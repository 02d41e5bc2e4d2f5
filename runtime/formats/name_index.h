/* Finds a name among many in constant time, so that a wide row costs no more than its width. */
#pragma once

#include <dflow/arena.h>
#include <dflow/value.h>

#define DF_NO_COLUMN UINT32_MAX

typedef struct df_names {
    const df_str *names;
    uint32_t count;
} df_names;

df_names df_names_of_fields(df_arena *arena, const df_type *record);

/* It lives in the arena that it was made in, and the names must last as long. */
typedef struct df_name_index {
    const df_str *names;
    uint32_t *slots, slot_mask;
    uint32_t *next_equal; /* For each name: the next place that has it too, or DF_NO_COLUMN. */
} df_name_index;

df_name_index df_index_names(df_arena *arena, df_names names);
/* The first place that has the name, or DF_NO_COLUMN. */
uint32_t df_find_name(const df_name_index *index, df_str name);

/* For names that mostly come in the order of a record's fields. It makes an index only once searching has cost as much.
 * The rest starts as zero. */
typedef struct df_field_finder {
    const df_type *record;
    df_arena *arena;
    size_t likely, miss_count;
    df_name_index index;
} df_field_finder;

/* The number of the field, or the record's `field_count`. */
size_t df_find_field(df_field_finder *finder, df_str name);
