/* `toClickHouse`. There are no transactions, so a parcel's marker follows it. One whose marker did not arrive is sent
 * again, as the same bytes under the same token, and the table drops it if it has it. Rows with a key need neither:
 * each parcel has a higher version than the one before. */
#include <inttypes.h>
#include <stdlib.h>

#include <dflow/hash.h>
#include <dflow/time.h>
#include <dflow/wire.h>

#include "runtime/connectors/clickhouse/row_binary.h"
#include "runtime/connectors/clickhouse/sink.h"
#include "runtime/connectors/database/last_changes.h"
#include "runtime/formats/binary/varint.h"

static df_clickhouse_sink *own(df_database_sink *base) { return (df_clickhouse_sink *)base; }

static bool open_table(df_database_sink *base, df_status *status) {
    df_clickhouse_sink *sink = own(base);
    const char *url =
        df_argument_text(&base->arena, "url", *DF_SETTING(base->plan->settings, "url", DF_STRING, df_str), status);
    sink->values = DF_NEW_ARRAY(&base->arena, df_clickhouse_value, base->plan->row->field_count);
    return url && df_clickhouse_open(&sink->client, &base->arena, url, base->patience, base->request.log, status) &&
           df_clickhouse_check_table(sink, status);
}

static void close_table(df_database_sink *base) {
    df_clickhouse_close(&own(base)->client);
    df_buffer_free(&own(base)->rows);
    df_buffer_free(&own(base)->deletions);
}

static const char *encode(df_database_sink *base, size_t field, bool ends_row, df_cursor *value, df_buffer *encoded) {
    (void)ends_row;
    return df_row_binary_put(encoded, &base->scratch, &own(base)->values[field], value);
}

/* The marker. */

/* The format has a `%s` for the table of markers. */
#define ABOUT_MARKER(base, format)                                                            \
    ((df_clickhouse_statement){"write the table " DF_MARKER_TABLE,                            \
                               df_arena_printf(&(base)->scratch, format, marker_table(base)), \
                               {{"id", (base)->lineage}, {"sink", (base)->request.stage->name}}})

static const char *marker_table(df_database_sink *base) {
    return df_clickhouse_table(&base->scratch, (df_table_name){base->marker_schema, DF_MARKER_TABLE});
}

/* It looks first, since even `IF NOT EXISTS` takes the right to create. */
static bool make_marker_table(df_database_sink *base, df_status *status) {
    df_clickhouse *client = &own(base)->client;
    df_clickhouse_statement look = {
        "write the table " DF_MARKER_TABLE,
        "SELECT name FROM system.tables WHERE database = {schema:String} AND name = '" DF_MARKER_TABLE "'",
        {{"schema", base->marker_schema}}};
    df_clickhouse_rows found;
    if (!df_clickhouse_select(client, &base->scratch, look, 1, &found, status)) return false;
    df_clickhouse_statement create =
        ABOUT_MARKER(base, "CREATE TABLE IF NOT EXISTS %s (id String, sink String, parcel UInt64, "
                           "written DateTime DEFAULT now()) ENGINE = ReplacingMergeTree(parcel) ORDER BY id");
    df_status cause = {0};
    if (found.count || df_clickhouse_run(client, &base->scratch, create, &cause)) return true;
    df_fail(status, cause.code, "%s\n  hint: create it as below, and grant SELECT and INSERT on it\n%s;", cause.message,
            create.sql);
    df_status_clear(&cause);
    return false;
}

/* A marker that is behind may be another replica's, and shows nothing. */
static bool take_marker(df_database_sink *base, int64_t *arrived, df_status *status) {
    df_clickhouse_rows found;
    if (!make_marker_table(base, status) ||
        !df_clickhouse_select(&own(base)->client, &base->scratch,
                              ABOUT_MARKER(base, "SELECT toString(max(parcel)) FROM %s WHERE id = {id:String}"), 1,
                              &found, status))
        return false;
    *arrived = df_greatest(found.count ? strtoll(found.cells[0], NULL, 10) : 0, base->outbox.sent_count);
    return true;
}

static bool write_marker(df_database_sink *base, int64_t number, df_status *status) {
    df_clickhouse_statement insert = ABOUT_MARKER(
        base, "INSERT INTO %s (id, sink, parcel) SELECT {id:String}, {sink:String}, toUInt64({parcel:String})");
    insert.values[2] = (df_http_field){"parcel", df_arena_printf(&base->scratch, "%" PRId64, number)};
    return df_clickhouse_run(&own(base)->client, &base->scratch, insert, status);
}

/* Parcels. */

/* With the types in it, a column that was altered meanwhile is refused rather than misread. */
static size_t put_header(df_buffer *bytes, df_list columns) {
    bytes->size = 0;
    df_varint_put(bytes, (uint64_t)columns.count);
    for (int64_t i = 0; i < columns.count; i++) df_row_binary_put_string(bytes, df_column_at(columns, i)->name);
    for (int64_t i = 0; i < columns.count; i++) df_row_binary_put_string(bytes, df_column_at(columns, i)->type);
    return bytes->size;
}

/* The token has a hash of the bytes in it, so that other rows under a number that is used again are not dropped. */
static bool insert(df_clickhouse_sink *sink, df_shipment shipment, df_list columns, const df_buffer *bytes,
                   df_status *status) {
    df_arena *arena = &sink->base.scratch;
    df_str data = {bytes->data, bytes->size};
    const char *token = df_arena_printf(arena, "dflow-%s-%" PRId64 "-%016" PRIx64,
                                        shipment.number ? sink->base.lineage : sink->base.run,
                                        shipment.number ? shipment.number : ++sink->unmarked_count, df_hash_str(data));
    df_clickhouse_statement statement = {
        df_arena_printf(arena, "write the table %s", shipment.destination->name.data),
        .sql = df_arena_printf(arena, "INSERT INTO %s (%s) FORMAT RowBinaryWithNamesAndTypes",
                               df_clickhouse_table(arena, df_destination_table(shipment.destination)),
                               df_column_names(arena, columns, df_clickhouse_name))};
    return df_clickhouse_insert(&sink->client, arena, statement, token, data, status);
}

static bool append_rows(df_clickhouse_sink *sink, df_shipment shipment, df_status *status) {
    put_header(&sink->rows, shipment.destination->columns);
    df_buffer_append(&sink->rows, shipment.parcel.data, shipment.parcel.size);
    return insert(sink, shipment, shipment.destination->columns, &sink->rows, status);
}

static int64_t next_version(df_clickhouse_sink *sink) {
    int64_t now = df_steady_clock();
    sink->version += df_greatest(now - sink->version_at, 1);
    sink->version_at = now;
    return sink->version;
}

static bool replace_rows(df_clickhouse_sink *sink, df_shipment shipment, df_status *status) {
    const df_destination *to = shipment.destination;
    bool marks_deletions = df_str_equal(df_column_at(to->key, to->key.count - 1)->type, DF_STR("UInt8"));
    char kept[sizeof(int64_t) + 1], gone[sizeof kept];
    int64_t version = next_version(sink);
    df_put_bool(df_put_int(kept, version), false);
    df_put_bool(df_put_int(gone, version), true);
    size_t no_rows = put_header(&sink->rows, to->columns), no_deletions = put_header(&sink->deletions, to->key);
    df_last_changes(shipment.parcel, &sink->rows, (df_str){kept, sizeof version + marks_deletions}, &sink->deletions,
                    (df_str){gone, sizeof gone});
    return (sink->rows.size == no_rows || insert(sink, shipment, to->columns, &sink->rows, status)) &&
           (sink->deletions.size == no_deletions || insert(sink, shipment, to->key, &sink->deletions, status));
}

static bool send_parcel(df_database_sink *base, df_shipment shipment, df_status *status) {
    return (shipment.destination->key.count ? replace_rows : append_rows)(own(base), shipment, status) &&
           (!shipment.number || write_marker(base, shipment.number, status));
}

static const df_database clickhouse = {
    sizeof(df_clickhouse_sink), open_table, encode, take_marker, send_parcel, close_table};

static df_schema describe(df_arena *arena) { return df_database_sink_describe(arena, "toClickHouse"); }

static void *open_clickhouse(const df_sink_request *request, df_status *status) {
    return df_database_sink_open(&clickhouse, request, status);
}

/* Each insert makes a part, and its makers advise no more than one a second. */
const df_sink_connector df_to_clickhouse = {
    .describe = describe,
    .open = open_clickhouse,
    .longest_wait = DF_SECOND,
    DF_DATABASE_SINK_CALLS,
};
