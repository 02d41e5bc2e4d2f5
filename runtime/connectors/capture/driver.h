/* What change capture needs of a database. Names here start with `df_cdc`, for change data capture.
 *
 * One thread at a time calls a driver, and the calls block. One that fails either fails the link's status, which is for
 * good, or notes trouble, after which the driver is disconnected and all is tried again. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "runtime/base/log.h"
#include "runtime/connectors/capture/table.h"
#include "runtime/connectors/database/names.h"

/* A place in the log, between transactions. Later places have a greater `at`. */
typedef struct df_log_place {
    uint64_t at;
    uint64_t stamp; /* Whatever else the driver needs to be sure of it. */
} df_log_place;

/* A driver has a connection for each. */
typedef enum df_cdc_role { DF_FOR_QUESTIONS, DF_FOR_SNAPSHOT, DF_FOR_LOG, DF_CDC_ROLES } df_cdc_role;

typedef struct df_cdc_link {
    df_arena arena; /* It lasts as long as the job. */
    const char *dsn;
    df_table_name given_name;
    const char *name; /* Of the table, for messages. */
    int64_t patience; /* `retryFor` */
    df_log *log;

    /* Set before any snapshot or log is opened. */
    const char *id; /* Random, and the same in each run that resumes another. */
    bool is_kept;   /* In checkpoints. */

    df_cdc_table table;            /* As it was last described. */
    _Atomic uint64_t acknowledged; /* The log before this place will not be asked for again. */

    const char *server;   /* From the driver, for messages. */
    const char *clean_up; /* From the driver: NULL, or the statement that frees what the server keeps for the job. */
    df_status status;
    char trouble[1200];

    pthread_mutex_t lock; /* Guards the rest. */
    int sockets[DF_CDC_ROLES];
    bool is_cut;
} df_cdc_link;

/* All return false. Trouble may pass. A refusal is for the user to mend, and then the job can go on. Giving up is for
 * what makes the rows so far useless, and says how to start afresh. */
DF_PRINTF(2) bool df_cdc_trouble(df_cdc_link *link, const char *format, ...);
#define df_cdc_refuse(link, ...) df_fail(&(link)->status, DF_BAD_DATA, __VA_ARGS__)
DF_PRINTF(2) bool df_cdc_give_up(df_cdc_link *link, const char *format, ...);

/* Tells of a new connection's socket, or with -1 that it is about to be closed. */
void df_cdc_note_socket(df_cdc_link *link, df_cdc_role role, int socket);
/* Any thread: makes the driver's calls fail from now on, and one that is blocked at once. */
void df_cdc_cut(df_cdc_link *link);

typedef enum df_log_news {
    DF_LOG_CHANGE,   /* Of a row of the table. */
    DF_LOG_BOUNDARY, /* All transactions before the place have been given, and nothing of those after it. */
    DF_LOG_DOUBT,    /* The table may have been altered, and is to be described again. */
} df_log_news;

typedef struct df_log_event {
    df_log_news news;
    const df_str *before, *after; /* A cell for each of the table's `columns`, or NULL. They last until the next. */
    df_log_place place;
} df_log_event;

typedef struct df_cdc_driver {
    /* Checks `dsn`, and does not connect. NULL after a failure. */
    void *(*open)(df_cdc_link *link);
    /* Checks the server and the table, and fills in the driver's part of `table`. */
    bool (*describe)(void *self, df_arena *arena, df_cdc_table *table);
    /* Before a job's first snapshot: makes sure that the log is kept from now on. May be NULL. */
    bool (*prepare)(void *self);

    /* Fixes a view of the table: as it is at `place`. */
    bool (*open_snapshot)(void *self, df_log_place *place);
    /* Its rows in order of key: all, or those after the key that has these cells. */
    bool (*start_rows)(void *self, const df_str *after_key);
    /* `*cells` is NULL after the last. */
    bool (*next_row)(void *self, const df_str **cells);
    /* For a column of the key that has DF_ORDER_OF_SERVER: below, at or above 0. */
    bool (*compare)(void *self, const df_cdc_column *column, df_str one, df_str other, int *order);

    bool (*open_log)(void *self, df_log_place from);
    bool (*next_event)(void *self, df_log_event *event);
    /* Every second in which the job takes nothing, so that the server does not give up on it. May be NULL. */
    void (*tend)(void *self);

    void (*disconnect)(void *self, df_cdc_role role);
    void (*close)(void *self);
} df_cdc_driver;
