/* `fromMysql`: a SELECT for the snapshot, and the binary log for the changes. */
#include "runtime/connectors/capture/source.h"
#include "runtime/connectors/mysql/source.h"

static void *open_source(df_cdc_link *link) {
    df_mysql_address address;
    if (!df_mysql_address_parse(&address, &link->arena, link->dsn, &link->status) || !df_libmariadb_load(&link->status))
        return NULL;
    if (!link->given_name.schema) link->given_name.schema = address.database;
    if (!link->given_name.schema)
        return df_fail(
                   &link->status, DF_BAD_USAGE,
                   "neither `dsn` nor `table` names a database\n  hint: end `dsn` in /DATABASE, or write `DATABASE.%s`",
                   link->name),
               NULL;
    link->server = address.socket ? address.socket : df_arena_printf(&link->arena, "%s:%u", address.host, address.port);
    df_mysql_source *self = DF_NEW(&link->arena, df_mysql_source);
    *self = (df_mysql_source){link, .address = address};
    return self;
}

static void close_source(void *source) {
    df_mysql_source *self = source;
    df_buffer_free(&self->cells);
    df_mysql_rows_free(&self->log.rows);
}

static const df_cdc_driver driver = {
    .open = open_source,
    .describe = df_mysql_describe,
    .open_snapshot = df_mysql_open_snapshot,
    .start_rows = df_mysql_start_rows,
    .next_row = df_mysql_next_row,
    .compare = df_mysql_compare,
    .open_log = df_mysql_open_log,
    .next_event = df_mysql_next_event,
    .disconnect = df_mysql_disconnect,
    .close = close_source,
};

static bool watch(const df_source_plan *plan, df_log *log, void **source, df_status *status) {
    return df_cdc_watch(&driver, plan, log, source, status);
}

const df_source_connector df_from_mysql = DF_CDC_CONNECTOR(watch);
