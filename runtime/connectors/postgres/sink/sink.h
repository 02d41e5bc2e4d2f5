/* What the parts of `toPostgres` share. */
#pragma once

#include "runtime/connectors/database/sink.h"
#include "runtime/connectors/postgres/connection.h"
#include "runtime/connectors/postgres/sink/copy_text.h"

typedef struct df_postgres_sink {
    df_database_sink base;
    df_postgres db;
    df_copy_column *columns; /* For each field. */
    df_buffer rows, deletions;
} df_postgres_sink;

/* Each of these is one try. It fails the status, or else leaves its cause in the connection. */

/* Checks that the table fits the rows, and aims the sink at it. */
bool df_postgres_check_table(df_postgres_sink *sink, df_status *status);
/* Both within a transaction. */
bool df_postgres_append(df_postgres_sink *sink, const df_destination *destination, df_str rows);
/* Applies `deletions`, and then `rows`. */
bool df_postgres_merge(df_postgres_sink *sink, const df_destination *destination);
