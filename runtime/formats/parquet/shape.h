/* The schema that rows of a type are written in. */
#pragma once

#include <dflow/list.h>

#include "runtime/formats/parquet/schema.h"

/* A column that is written. */
typedef struct parquet_target {
    df_kind kind;
    parquet_physical physical;
    size_t width; /* Of a value as it is gathered. 0 for those with their size before them. */
    uint8_t definition, repetition;
    df_str *path;
    size_t path_size;
} parquet_target;

typedef struct parquet_shape {
    const df_type *type; /* Not optional. */
    bool is_optional;
    uint8_t definition, repetition; /* As in parquet_step. */
    size_t first_column, end_column;
    struct parquet_shape *parts; /* One for each field, or for all items. */
} parquet_shape;

typedef struct parquet_layout {
    parquet_shape row;
    df_list targets; /* Of parquet_target. */
    df_str elements; /* The footer's list, without its head. */
    size_t element_count;
    bool has_durations;
} parquet_layout;

/* False if Parquet cannot hold such rows. */
bool df_parquet_lay_out(df_reading *writing, const df_type *row, parquet_layout *layout);

/* The keys of Parquet's maps cannot be null, so a map whose keys can is a list of its entries. */
DF_INLINE bool df_parquet_is_written_as_map(const df_type *type) {
    return type->kind == DF_MAP && type->item->fields[0].type->kind != DF_OPTIONAL;
}
