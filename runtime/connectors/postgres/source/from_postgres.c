/* `fromPostgres`: COPY for the snapshot, and logical replication with pgoutput for the changes. */
#include "runtime/connectors/capture/source.h"
#include "runtime/connectors/postgres/source/source.h"

#include <dflow/time.h>

#define LONGEST_QUESTION (30 * DF_SECOND)
#define LONGEST_LOG_SILENCE (90 * DF_SECOND) /* Three times that of a sender which is busy. */

static void *open_source(df_cdc_link *link) {
    df_postgres db;
    if (!df_postgres_init(&db, &link->arena, link->dsn, link->patience, link->log, &link->status)) return NULL;
    df_pg_source *self = DF_NEW(&link->arena, df_pg_source);
    *self = (df_pg_source){link, .connections = {db, db, db}};
    df_postgres *questions = &self->connections[DF_FOR_QUESTIONS], *snapshot = &self->connections[DF_FOR_SNAPSHOT],
                *log = &self->connections[DF_FOR_LOG];
    questions->longest_silence = LONGEST_QUESTION;
    log->longest_silence = LONGEST_LOG_SILENCE;
    snapshot->is_for_replication = log->is_for_replication = true;
    snapshot->witness = log->witness = questions;
    link->server = db.server;
    return self;
}

static void close_source(void *source) {
    df_pg_source *self = source;
    df_libpq.freemem(self->message);
    df_buffer_free(&self->cells);
    df_buffer_free(&self->places);
}

static const df_cdc_driver driver = {
    .open = open_source,
    .describe = df_pg_describe,
    .prepare = df_pg_prepare,
    .open_snapshot = df_pg_open_snapshot,
    .start_rows = df_pg_start_rows,
    .next_row = df_pg_next_row,
    .compare = df_pg_compare,
    .open_log = df_pg_open_log,
    .next_event = df_pg_next_event,
    .tend = df_pg_tend,
    .disconnect = df_pg_disconnect,
    .close = close_source,
};

static bool watch(const df_source_plan *plan, df_log *log, void **source, df_status *status) {
    return df_cdc_watch(&driver, plan, log, source, status);
}

const df_source_connector df_from_postgres = DF_CDC_CONNECTOR(watch);
