/* `toPostgres`. Each parcel is a transaction, which first moves the sink's marker row on from the number before. The
 * lock on that row settles a commit that is still in flight from a lost connection, and the name of the run in it
 * keeps an older copy of the job from writing more. */
#include <inttypes.h>
#include <string.h>

#include <dflow/time.h>

#include "runtime/connectors/database/last_changes.h"
#include "runtime/connectors/postgres/sink/sink.h"

/* A commit must be durable before the checkpoint forgets its rows, and a frozen job must not hold its marker. */
static const char begin[] = "BEGIN ISOLATION LEVEL READ COMMITTED;"
                            "SET LOCAL idle_in_transaction_session_timeout = '20s';"
                            "SELECT set_config('synchronous_commit', 'on', true)"
                            " WHERE current_setting('synchronous_commit') = 'off'";

static df_postgres_sink *own(df_database_sink *base) { return (df_postgres_sink *)base; }

static const char *wish_to_write(df_postgres_sink *sink, const char *table) {
    return df_arena_printf(&sink->base.scratch, "write the table %s", table);
}

static bool open_table(df_database_sink *base, df_status *status) {
    df_postgres_sink *sink = own(base);
    const char *dsn =
        df_argument_text(&base->arena, "dsn", *DF_SETTING(base->plan->settings, "dsn", DF_STRING, df_str), status);
    if (!dsn || !df_postgres_init(&sink->db, &base->arena, dsn, base->patience, base->request.log, status))
        return false;
    sink->columns = DF_NEW_ARRAY(&base->arena, df_copy_column, base->plan->row->field_count);
    df_outage outage = df_outage_from_now();
    while (!df_postgres_connect(&sink->db) || !df_postgres_check_table(sink, status))
        if (!df_postgres_try_again(&sink->db, &outage, wish_to_write(sink, base->table.name), status)) return false;
    return true;
}

static void close_table(df_database_sink *base) {
    df_postgres_close(&own(base)->db);
    df_buffer_free(&own(base)->rows);
    df_buffer_free(&own(base)->deletions);
}

static const char *encode(df_database_sink *base, size_t field, bool ends_row, df_cursor *value, df_buffer *encoded) {
    const char *problem = df_copy_put(encoded, &base->scratch, &own(base)->columns[field], value);
    df_buffer_append(encoded, ends_row ? "\n" : "\t", 1);
    return problem;
}

/* The marker. */

static const char *marker_table(df_postgres_sink *sink) {
    return df_quote_table(&sink->base.scratch, (df_table_name){sink->base.marker_schema, DF_MARKER_TABLE}, '"');
}

static bool make_marker_table(df_postgres_sink *sink, df_status *status) {
    df_postgres *db = &sink->db;
    const char *create = df_arena_printf(&sink->base.scratch,
                                         "CREATE TABLE IF NOT EXISTS %s (id text PRIMARY KEY, sink text NOT NULL, "
                                         "run text NOT NULL, parcel bigint NOT NULL, written timestamptz NOT NULL);",
                                         marker_table(sink));
    if (!DF_POSTGRES_QUERY(db, "SELECT to_regclass($1) IS NOT NULL", marker_table(sink))) return false;
    if (df_postgres_is_true(db, 0, 0) || df_postgres_run(db, create)) return true;
    static const char *const lost_races[] = {"23505", "42710", "42P07"};
    for (size_t i = 0; i < DF_COUNT(lost_races); i++)
        if (strcmp(db->state, lost_races[i]) == 0) return true;
    return !df_postgres_may_pass(db) &&
           df_fail(status, DF_OUTSIDE,
                   "cannot create the table for the marker of `%s` at %s: %s\n"
                   "  hint: create it as below, and grant SELECT, INSERT and UPDATE on it\n%s",
                   sink->base.request.stage->name, db->server, db->trouble, create);
}

static bool try_to_take_marker(df_postgres_sink *sink, int64_t *arrived, df_status *status) {
    df_postgres *db = &sink->db;
    const df_sink_request *request = &sink->base.request;
    const char *take = df_arena_printf(&sink->base.scratch,
                                       "INSERT INTO %s (id, sink, run, parcel, written) VALUES ($1, $2, $3, 0, now()) "
                                       "ON CONFLICT (id) DO UPDATE SET run = $3 RETURNING parcel",
                                       marker_table(sink));
    if (!df_postgres_connect(db) || !make_marker_table(sink, status) || !df_postgres_run(db, begin) ||
        !DF_POSTGRES_QUERY(db, take, sink->base.lineage, request->stage->name, sink->base.run))
        return false;
    *arrived = df_postgres_number(db, 0, 0);
    return df_postgres_run(db, "COMMIT");
}

static bool take_marker(df_database_sink *base, int64_t *arrived, df_status *status) {
    df_postgres_sink *sink = own(base);
    for (df_outage outage = df_outage_from_now(); !try_to_take_marker(sink, arrived, status);)
        if (!df_postgres_try_again(&sink->db, &outage, wish_to_write(sink, DF_MARKER_TABLE), status)) return false;
    return true;
}

static bool advance_marker(df_postgres_sink *sink, int64_t number, bool *has_arrived, df_status *status) {
    df_postgres *db = &sink->db;
    df_arena *arena = &sink->base.scratch;
    const df_sink_request *request = &sink->base.request;
    const char *markers = marker_table(sink), *id = sink->base.lineage;
    if (!DF_POSTGRES_QUERY(db, df_arena_printf(arena, "SELECT run, parcel FROM %s WHERE id = $1 FOR UPDATE", markers),
                           id))
        return false;
    bool is_there = df_postgres_row_count(db);
    bool is_taken = is_there && strcmp(df_postgres_text(db, 0, 0), sink->base.run) != 0;
    int64_t arrived = is_there ? df_postgres_number(db, 0, 1) : -1;
    sink->base.has_lost_marker = is_taken || arrived < number - 1;
    if (is_taken)
        return df_fail(status, DF_BAD_DATA, "a newer copy of this job has taken over `%s`, so this one stops",
                       request->stage->name);
    if (sink->base.has_lost_marker)
        return df_fail(status, DF_BAD_DATA,
                       "the table %s." DF_MARKER_TABLE " at %s shows less than `%s` has committed: its marker was "
                       "deleted, or the server has lost transactions",
                       sink->base.marker_schema, db->server, request->stage->name);
    *has_arrived = arrived >= number;
    return *has_arrived ||
           DF_POSTGRES_QUERY(
               db, df_arena_printf(arena, "UPDATE %s SET parcel = $2, written = now() WHERE id = $1", markers), id,
               df_arena_printf(arena, "%" PRId64, number));
}

/* Parcels. */

static bool try_to_send(df_postgres_sink *sink, df_shipment shipment, df_status *status) {
    df_postgres *db = &sink->db;
    const df_destination *to = shipment.destination;
    bool has_arrived = false;
    if (!df_postgres_connect(db) || !df_postgres_run(db, begin) ||
        (shipment.number && !advance_marker(sink, shipment.number, &has_arrived, status)))
        return false;
    if (!has_arrived && !(to->key.count ? df_postgres_merge(sink, to) : df_postgres_append(sink, to, shipment.parcel)))
        return false;
    if (df_postgres_run(db, "COMMIT")) return true;
    if (!shipment.number && !to->key.count && df_postgres_may_pass(db))
        df_say(
            db->log, DF_WARNING,
            "a commit to the table %s was cut off, so its rows may be written twice; only an exactly-once job can tell",
            to->name.data);
    return false;
}

static bool send_parcel(df_database_sink *base, df_shipment shipment, df_status *status) {
    df_postgres_sink *sink = own(base);
    sink->rows.size = sink->deletions.size = 0;
    if (shipment.destination->key.count)
        df_last_changes(shipment.parcel, &sink->rows, DF_STR(""), &sink->deletions, DF_STR(""));
    const char *wish = wish_to_write(sink, shipment.destination->name.data);
    for (df_outage outage = df_outage_from_now(); !try_to_send(sink, shipment, status);)
        if (!df_postgres_try_again(&sink->db, &outage, wish, status)) return false;
    return true;
}

static const df_database postgres = {
    sizeof(df_postgres_sink), open_table, encode, take_marker, send_parcel, close_table};

static df_schema describe(df_arena *arena) { return df_database_sink_describe(arena, "toPostgres"); }

static void *open_postgres(const df_sink_request *request, df_status *status) {
    return df_database_sink_open(&postgres, request, status);
}

const df_sink_connector df_to_postgres = {
    .describe = describe,
    .open = open_postgres,
    .longest_wait = 200 * DF_MILLISECOND,
    DF_DATABASE_SINK_CALLS,
};
