/* Values as a column stores them, into values of the type that the row declares. */
#pragma once

#include "runtime/formats/parquet/schema.h"

enum { PARQUET_BATCH = 1024 };

typedef union parquet_batch {
    int64_t numbers[PARQUET_BATCH]; /* Those of 32 bits have their sign extended. A float is its bits. */
    df_str texts[PARQUET_BATCH];    /* Where the column holds bytes. */
} parquet_batch;

typedef enum parquet_conversion {
    CONVERT_NOTHING, /* A column of nulls. */
    CONVERT_BOOL,
    CONVERT_AS_IS,
    CONVERT_WHOLE,
    CONVERT_SMALL_DECIMAL,
    CONVERT_BIG_DECIMAL,
    CONVERT_FLOAT,
    CONVERT_HALF_FLOAT,
    CONVERT_STRING,
    CONVERT_UUID,
    CONVERT_INT96,
    CONVERT_INTERVAL,
} parquet_conversion;

/* For a type that is not optional. False if the leaf cannot be read as that. */
bool df_parquet_choose_conversion(const parquet_node *leaf, const df_type *type, parquet_conversion *conversion);

/* Values side by side. Where one could not be converted, there is a reason. */
typedef struct parquet_values {
    df_buffer slots;
    df_buffer problems; /* Of const char *, as far as the last slot that has one. */
} parquet_values;

DF_INLINE const char *df_parquet_problem(const parquet_values *values, size_t slot) {
    return slot < values->problems.size / sizeof(char *) ? ((const char **)values->problems.data)[slot] : NULL;
}

/* In order of slot. */
void df_parquet_note_problem(parquet_values *values, size_t slot, const char *problem);
void df_parquet_values_free(parquet_values *values);

/* Some of a batch's values, and the slots that they are for. */
typedef struct parquet_transfer {
    const parquet_batch *batch;
    size_t count;
    size_t first_slot;
    const uint16_t *places; /* Of each, from the first slot. NULL if they follow each other. */
} parquet_transfer;

struct parquet_column;

/* The slots are there already, and zeroed if the column's type is optional. Strings may be views of the batch's. */
void df_parquet_convert(df_reading *reading, const struct parquet_column *column, parquet_transfer transfer,
                        parquet_values *values);
