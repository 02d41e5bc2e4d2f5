/* The image of a row in a change event. Kafka Connect spells some values in ways that only their schema explains. */
#pragma once

#include "runtime/formats/binary/scalars.h"

/* How one column, or each item of it, is spelled. A zeroed one is not known. */
typedef struct debezium_spelling {
    df_measure measure;
    bool is_decimal; /* In base64, if it is a string. */
    int scale;
    bool is_json, is_described;
} debezium_spelling;

/* From a word of `encodings:`, for a column of that type. False if the two do not go together. */
bool df_debezium_spelling_named(df_str word, const df_type *type, debezium_spelling *spelling);
/* Fills in those of the row's fields that Kafka Connect's `schema` of an image describes. */
void df_debezium_describe(df_arena *arena, df_str schema, const df_type *row, debezium_spelling *spellings);

/* Finds the value of each field, or leaves it absent. */
void df_debezium_find_columns(df_arena *arena, df_str image, const df_type *row, df_str *values);
bool df_debezium_read_column(df_reading *reading, df_str json, debezium_spelling spelling, const df_type *type,
                             void *value);
/* Whether it stands for a long value that did not change, and that PostgreSQL therefore left out. */
bool df_debezium_is_unavailable(df_str json);
