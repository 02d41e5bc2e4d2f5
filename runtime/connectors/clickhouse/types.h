/* ClickHouse's types: which fits a field, and how a field is written for a column of a given one. */
#pragma once

#include <dflow/arena.h>
#include <dflow/value.h>

typedef enum df_clickhouse_form {
    DF_AS_INTEGER, /* Also decimals and times. */
    DF_AS_FLOAT,
    DF_AS_STRING,
    DF_AS_FIXED_STRING,
    DF_AS_UUID,
    DF_AS_ENUM,
    DF_AS_ARRAY, /* Also a map, whose items are tuples of two. */
    DF_AS_TUPLE,
} df_clickhouse_form;

typedef struct df_enum_item {
    df_str name;
    int16_t value;
} df_enum_item;

typedef struct df_clickhouse_value {
    const df_type *type; /* Of what is written. */
    df_clickhouse_form form;
    bool is_nullable;
    size_t width; /* In bytes, if that is fixed. */
    /* An integer is divided, rounding down, must then lie between these, and is multiplied. */
    int64_t divisor;
    df_decimal least, most, factor;
    const struct df_clickhouse_value *parts; /* An array's item, or a tuple's. */
    const df_enum_item *items;
    size_t item_count;
} df_clickhouse_value;

/* False if a column of that type, as the server spells it, cannot hold such values. */
bool df_clickhouse_plan_value(df_clickhouse_value *plan, df_arena *arena, const char *column, const df_type *type);

const char *df_clickhouse_type_for(df_arena *arena, const df_type *type);

/* Takes a name, with or without backquotes, off the text. Empty if there is none. */
const char *df_clickhouse_read_name(df_arena *arena, const char **text);
