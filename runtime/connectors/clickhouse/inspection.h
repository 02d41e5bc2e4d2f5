/* What the server says of a sink's table, and the checks that are made of that. */
#pragma once

#include "runtime/connectors/clickhouse/sink.h"

typedef struct df_shown_table {
    const char *engine, *definition, *sorting_key, *partition_key;
} df_shown_table;

typedef struct df_shown_column {
    const char *name, *type, *default_kind;
    bool is_in_partition_key;
} df_shown_column;

typedef struct df_inspection {
    df_clickhouse_sink *sink;
    df_arena *arena;
    df_table_name name;
    df_status *status;
    /* From `df_inspect`, which also gives the name its schema. */
    const char *table;           /* Quoted. */
    const df_shown_table *about; /* NULL if there is no such table. */
    const df_shown_column *columns;
    size_t column_count;
} df_inspection;

bool df_inspect(df_inspection *self);
/* For a SELECT of one String. */
bool df_inspect_value(const df_inspection *self, const char *sql, const char **value);
/* NULL if it has none of that name. */
const df_shown_column *df_inspected_column(const df_inspection *self, const char *name);
/* A copy that lasts as long as the sink. */
df_column df_keep_column(const df_inspection *self, const df_shown_column *column);

const char *df_clickhouse_creation(const df_inspection *self);
/* Once the sink is aimed at the table. */
bool df_clickhouse_check_window(const df_inspection *self);
bool df_clickhouse_check_replacing(const df_inspection *self);
