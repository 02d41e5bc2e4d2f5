/* How rows of the declared type are made from one file: which columns are read, and where their values go. */
#pragma once

#include <dflow/list.h>

#include "runtime/formats/parquet/convert.h"

typedef struct parquet_column {
    size_t number;
    const char *path; /* For messages. */
    const parquet_node *leaf;
    const df_type *type; /* Perhaps optional. NULL if it is read only for its levels. */
    parquet_conversion conversion;
} parquet_column;

typedef enum parquet_step_kind { STEP_CONSTANT, STEP_LEAF, STEP_RECORD, STEP_ITEMS } parquet_step_kind;

typedef struct parquet_step {
    parquet_step_kind kind;
    const df_type *type; /* Perhaps optional. */
    uint8_t definition;  /* An entry below this level is a null. One just at it is an empty list. */
    uint8_t repetition;  /* At which a list has another item, or a record comes again. */
    /* The columns that are read inside it. Only a constant, or the row itself, may have none. */
    size_t first_column, end_column;
    struct parquet_step *parts; /* One for each field, or for all items. */
    const void *constant;
} parquet_step;

typedef struct parquet_plan {
    parquet_step row;
    const parquet_column **columns;
    size_t column_count;
    const parquet_column **of_leaf; /* NULL for those that are not read. */
} parquet_plan;

/* A field that the file lacks is taken from a `name=value` folder in `path`, or else is null. */
bool df_parquet_plan(df_reading *reading, const parquet_schema *schema, const char *path, const df_type *row,
                     parquet_plan *plan);
/* The node of a list's items or a map's entries. NULL if `node` is neither. */
const parquet_node *df_parquet_item_of(const parquet_node *node);
