#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/connectors/postgres/source/source.h"

/* The snapshot and the log then spell values alike, and a policy that would hide rows from the snapshot is an error.
 * A sender that is busy with other tables speaks only when half of its timeout has passed. Older servers lack some of
 * the other timeouts. */
static const char SESSION[] =
    "SET DateStyle = ISO; SET IntervalStyle = postgres; SET TimeZone = UTC; SET extra_float_digits = 3;"
    "SET bytea_output = hex; SET standard_conforming_strings = on; SET row_security = off;"
    "SET wal_sender_timeout = '60s';"
    "SELECT set_config(name, '0', false) FROM pg_settings WHERE name IN ('statement_timeout', 'lock_timeout',"
    " 'transaction_timeout', 'idle_in_transaction_session_timeout', 'idle_session_timeout')";

bool df_pg_failed(df_pg_source *self, df_cdc_role role) {
    const df_postgres *db = &self->connections[role];
    df_cdc_link *link = self->link;
    if (df_postgres_may_pass(db)) return df_cdc_trouble(link, "%s", db->trouble);
    return df_postgres_fail(db, df_arena_printf(&link->arena, "read the table %s", link->name), &link->status);
}

bool df_pg_connect(df_pg_source *self, df_cdc_role role) {
    df_postgres *db = &self->connections[role];
    if (db->handle) return true;
    db->has_ever_connected |= self->connections[DF_FOR_QUESTIONS].has_ever_connected;
    if (!df_postgres_connect(db)) return df_pg_failed(self, role);
    df_cdc_note_socket(self->link, role, df_libpq.socket(db->handle));
    return df_postgres_run(db, SESSION) || df_pg_failed(self, role);
}

void df_pg_disconnect(void *source, df_cdc_role role) {
    df_pg_source *self = source;
    df_cdc_note_socket(self->link, role, -1);
    df_postgres_close(&self->connections[role]);
    if (role == DF_FOR_LOG) self->spoke_at = 0;
}

bool df_pg_run(df_pg_source *self, df_cdc_role role, const char *format, ...) {
    if (!df_pg_connect(self, role)) return false;
    df_arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    bool has_run = df_postgres_run(&self->connections[role], df_arena_vprintf(&arena, format, arguments));
    va_end(arguments);
    df_arena_free(&arena);
    return has_run || df_pg_failed(self, role);
}

bool df_pg_receive(df_pg_source *self, df_cdc_role role, df_str *message, bool *has_ended) {
    df_postgres *db = &self->connections[role];
    df_libpq.freemem(self->message);
    self->message = NULL;
    int size = df_libpq.getCopyData(db->handle, &self->message, true);
    *message = size > 0 ? (df_str){self->message, (size_t)size} : (df_str){0};
    *has_ended = size < 0;
    if (size > 0) return true;
    bool is_well = size == 0    ? df_postgres_listen(db)
                   : size == -1 ? df_postgres_await_copy_end(db)
                                : df_postgres_note_failure(db, NULL);
    return is_well || df_pg_failed(self, role);
}

uint64_t df_pg_parse_place(const char *text) {
    char *end;
    uint64_t high = strtoull(text, &end, 16);
    return *end == '/' ? high << 32 | strtoull(end + 1, NULL, 16) : 0;
}
