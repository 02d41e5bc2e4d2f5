/* What the parts of `toClickHouse` share. */
#pragma once

#include "runtime/connectors/clickhouse/client.h"
#include "runtime/connectors/clickhouse/types.h"
#include "runtime/connectors/database/sink.h"

typedef struct df_clickhouse_sink {
    df_database_sink base;
    df_clickhouse client;
    df_clickhouse_value *values; /* For each field. */
    int64_t unmarked_count;      /* Of inserts that have no marker. */
    int64_t version, version_at; /* The last that rows were given, and when by the steady clock. */
    df_buffer rows, deletions;
} df_clickhouse_sink;

/* Checks that the table fits the rows, and aims the sink at it. With a key, both lists of the destination then end in
 * the column for versions and, if the table has one, that for deletions. */
bool df_clickhouse_check_table(df_clickhouse_sink *sink, df_status *status);

static inline const char *df_clickhouse_table(df_arena *arena, df_table_name table) {
    const char *name = df_clickhouse_name(arena, table.name);
    return table.schema ? df_arena_printf(arena, "%s.%s", df_clickhouse_name(arena, table.schema), name) : name;
}
