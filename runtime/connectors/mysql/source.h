/* What the parts of `fromMysql` share. A function that takes `void *source` is a call of df_cdc_driver, and any that
 * fails leaves its failure with the link. */
#pragma once

#include <dflow/buffer.h>

#include "runtime/connectors/capture/driver.h"
#include "runtime/connectors/mysql/address.h"
#include "runtime/connectors/mysql/library.h"
#include "runtime/connectors/mysql/rows.h"

typedef struct df_mysql {
    MYSQL *handle;
    MYSQL_RES *result; /* Of the last statement, until the next. */
    MYSQL_ROW row;     /* Its first, or the last that was fetched. NULL if there is none. */
} df_mysql;

typedef enum df_binlog_state {
    DF_BETWEEN_TRANSACTIONS,
    DF_BEFORE_STATEMENT, /* Which is all of the transaction, unless it begins one. */
    DF_IN_TRANSACTION,
} df_binlog_state;

/* Where the reading of the binary log stands. */
typedef struct df_binlog {
    uint32_t file, offset;
    uint64_t file_time;
    bool is_past_4_gb, has_checksums;
    df_binlog_state state;
    bool is_two_phase, has_changed_table; /* The transaction. */
    bool owes_boundary;
    df_mysql_rows rows;
} df_binlog;

typedef struct df_mysql_source {
    df_cdc_link *link;
    df_mysql_address address;
    df_mysql connections[DF_CDC_ROLES];
    bool has_ever_connected, is_mariadb;
    df_buffer cells;

    /* Since the table was first found. */
    df_table_name name; /* As the server spells it. */
    const char *table;  /* Quoted. */
    bool ignores_case;  /* In those names. */
    const char *log_stem;

    df_binlog log;
} df_mysql_source;

/* A place in the log is the number of a file and an offset in it. Its stamp is when that file was begun. */
static inline uint64_t df_binlog_place(uint32_t file, uint32_t offset) { return (uint64_t)file << 32 | offset; }
/* 0 if it is not the name of such a file. */
uint32_t df_binlog_file_number(df_str name);

/* connections.c */
bool df_mysql_connect(df_mysql_source *self, df_cdc_role role);
void df_mysql_disconnect(void *source, df_cdc_role role);
/* Passes on the connection's last failure. */
bool df_mysql_failed(df_mysql_source *self, df_cdc_role role);
DF_PRINTF(3) bool df_mysql_run(df_mysql_source *self, df_cdc_role role, const char *format, ...);
/* On a connection that is open, and without passing a failure on. */
bool df_mysql_try(df_mysql *db, const char *sql);
MYSQL_ROW df_mysql_fetch(df_mysql *db);
void df_mysql_forget_result(df_mysql *db);
/* Refuses, with the GRANT that is missing. `on` is NULL for the whole server. */
bool df_mysql_lacks(df_mysql_source *self, const char *privilege, const char *on);
/* Any bytes, as a literal that no SQL mode can misread. `charset` is NULL if they are not text. */
const char *df_mysql_literal(df_arena *arena, const char *charset, df_str bytes);

/* catalog.c */
bool df_mysql_describe(void *source, df_arena *arena, df_cdc_table *table);
/* Where the log ends now. */
bool df_mysql_find_log_end(df_mysql_source *self, df_cdc_role role, uint64_t *place);

/* columns.c */
bool df_mysql_describe_columns(df_mysql_source *self, df_arena *arena, const char *condition, df_cdc_table *table);

/* snapshot.c */
bool df_mysql_open_snapshot(void *source, df_log_place *place);
bool df_mysql_start_rows(void *source, const df_str *after_key);
bool df_mysql_next_row(void *source, const df_str **cells);
bool df_mysql_compare(void *source, const df_cdc_column *column, df_str one, df_str other, int *order);

/* binlog.c. A stamp of 0 is not checked. */
bool df_mysql_open_log(void *source, df_log_place from);
bool df_mysql_next_event(void *source, df_log_event *event);
