/* The events of the binary log that describe a table and give its rows. */
#pragma once

#include "runtime/connectors/capture/driver.h"
#include "runtime/connectors/mysql/statement.h"
#include "runtime/connectors/mysql/values.h"

typedef enum df_rows_kind { DF_ROWS_INSERTED, DF_ROWS_UPDATED, DF_ROWS_DELETED } df_rows_kind;

/* A zeroed one is ready. */
typedef struct df_mysql_rows {
    /* The table, as it was last mapped. */
    df_arena arena;
    df_str map;
    bool is_mapped;
    uint64_t table_id;
    df_logged_column *columns;
    size_t column_count;
    df_str *cells;

    /* The event that is being read. */
    df_rows_kind kind;
    df_packet rest;
    df_str present[2]; /* A bit for each column that the first and the second image of a row have. */
    df_arena text;
} df_mysql_rows;

void df_mysql_rows_free(df_mysql_rows *rows);

/* For a map of any table. */
bool df_mysql_rows_map(df_mysql_rows *rows, df_cdc_link *link, df_watched_table table, df_packet event);

/* Takes the table's id off the front of an event of rows. */
bool df_mysql_rows_are_ours(const df_mysql_rows *rows, df_packet *event);
/* The event's bytes must last while it has more. */
bool df_mysql_rows_start(df_mysql_rows *rows, df_cdc_link *link, df_rows_kind kind, bool has_extras, df_packet event);
static inline bool df_mysql_rows_has_more(const df_mysql_rows *rows) { return rows->rest.next != rows->rest.end; }
bool df_mysql_rows_next(df_mysql_rows *rows, df_cdc_link *link, df_log_event *change);
