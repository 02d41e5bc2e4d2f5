/* What the parts of `fromPostgres` share. Each function is a call of df_cdc_driver, unless it says otherwise. */
#pragma once

#include <dflow/buffer.h>

#include "runtime/connectors/capture/driver.h"
#include "runtime/connectors/postgres/connection.h"

typedef struct df_pg_column {
    uint32_t type_oid;
    int32_t modifier;
    const char *cast; /* Follows a literal, so that it is ordered as the column is. */
} df_pg_column;

typedef struct df_pg_source {
    df_cdc_link *link;
    df_postgres connections[DF_CDC_ROLES];
    char *message; /* The last of a COPY or of the log. */
    df_buffer cells;

    /* Since the table was first found. */
    uint32_t table_oid;
    const char *table, *publication, *slot; /* The first two are quoted. */
    bool is_published;

    /* Of the log. */
    df_buffer places; /* For each column that it sends, as an int: which of those that are read, or -1. */
    bool is_in_transaction;
    uint64_t received, confirmed;
    int64_t spoke_at, doubted_at;
} df_pg_source;

/* connections.c. Those that give a bool leave a failure with the link. */
bool df_pg_connect(df_pg_source *self, df_cdc_role role);
/* Passes on the connection's last failure. */
bool df_pg_failed(df_pg_source *self, df_cdc_role role);
DF_PRINTF(3) bool df_pg_run(df_pg_source *self, df_cdc_role role, const char *format, ...);
/* A query with values, on the connection for questions, which must be open. */
#define DF_PG_ASK(self, ...) \
    (DF_POSTGRES_QUERY(&(self)->connections[DF_FOR_QUESTIONS], __VA_ARGS__) || df_pg_failed(self, DF_FOR_QUESTIONS))
/* The next message of a COPY, or after waiting a moment for one, NULL `data`. `*has_ended` if it has succeeded. */
bool df_pg_receive(df_pg_source *self, df_cdc_role role, df_str *message, bool *has_ended);
void df_pg_disconnect(void *source, df_cdc_role role);
uint64_t df_pg_parse_place(const char *text);

/* catalog.c */
bool df_pg_describe(void *source, df_arena *arena, df_cdc_table *table);

/* columns.c */
bool df_pg_describe_columns(df_pg_source *self, df_arena *arena, const char *oid, df_cdc_table *table);

/* publication.c */
const char *df_pg_name_publication(df_arena *arena, const char *table_name, const char *whole_name);
/* Checks that the table's changes can be published, and sets its `origin`. */
bool df_pg_check_publication(df_pg_source *self, df_arena *arena, const char *oid, df_cdc_table *table);
/* Makes the table's publication, unless it has one. */
bool df_pg_publish(df_pg_source *self);

/* slots.c */
bool df_pg_prepare(void *source);
/* Gives up unless the job's slot has all from that place on. */
bool df_pg_check_slot(df_pg_source *self, uint64_t place);
bool df_pg_open_snapshot(void *source, df_log_place *place);
/* Once the link has its id. */
void df_pg_name_slot(df_pg_source *self);

/* copy.c */
bool df_pg_start_rows(void *source, const df_str *after_key);
bool df_pg_next_row(void *source, const df_str **cells);
bool df_pg_compare(void *source, const df_cdc_column *column, df_str one, df_str other, int *order);

/* log.c */
bool df_pg_open_log(void *source, df_log_place from);
bool df_pg_next_event(void *source, df_log_event *event);
void df_pg_tend(void *source);
