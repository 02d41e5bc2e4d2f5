/* Statements sent to ClickHouse over HTTP. Each is tried until it succeeds, fails for good, or has failed for too long,
 * so it must be safe to repeat. No message holds the password. */
#pragma once

#include <dflow/value.h>

#include "runtime/base/http.h"
#include "runtime/base/url.h"
#include "runtime/connectors/patience.h"

typedef struct df_clickhouse {
    df_url url;
    const char *parameters; /* Those of the user's URL, which may be secrets. */
    int64_t patience;       /* `retryFor` */
    df_log *log;
    bool knows_deduplicate_insert; /* A newer setting, which overrides `insert_deduplicate`. */
    df_http_reply reply;
    df_buffer packed;
} df_clickhouse;

/* The arena must outlast it. Whatever it returns, it may be matched by `close`. So may a zeroed one. */
bool df_clickhouse_open(df_clickhouse *client, df_arena *arena, const char *url, int64_t patience, df_log *log,
                        df_status *status);
void df_clickhouse_close(df_clickhouse *client);
/* Comes before any statement. Checks the server's version, and gives the database of names that have none. */
bool df_clickhouse_greet(df_clickhouse *client, df_arena *arena, const char *wish, const char **database,
                         df_status *status);

typedef struct df_clickhouse_statement {
    const char *wish; /* For a message, as in "write the table orders". */
    const char *sql;
    df_http_field values[3]; /* For `{name:String}`. Up to the first without a name. */
} df_clickhouse_statement;

/* Its cells, row after row, are in the arena. */
typedef struct df_clickhouse_rows {
    const char **cells;
    size_t count;
} df_clickhouse_rows;

bool df_clickhouse_run(df_clickhouse *client, df_arena *arena, df_clickhouse_statement statement, df_status *status);
/* For a SELECT of so many columns, each a String. */
bool df_clickhouse_select(df_clickhouse *client, df_arena *arena, df_clickhouse_statement statement, size_t width,
                          df_clickhouse_rows *rows, df_status *status);
bool df_clickhouse_select_one(df_clickhouse *client, df_arena *arena, df_clickhouse_statement statement, size_t width,
                              const char ***cells, df_status *status);
/* For an INSERT that ends in its format. A table that deduplicates takes those of one token only once. */
bool df_clickhouse_insert(df_clickhouse *client, df_arena *arena, df_clickhouse_statement statement, const char *token,
                          df_str data, df_status *status);

const char *df_clickhouse_name(df_arena *arena, const char *name);
