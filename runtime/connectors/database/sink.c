#include "runtime/connectors/database/sink.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include <dflow/any.h>
#include <dflow/changes.h>
#include <dflow/wire.h>

#include "runtime/base/random.h"
#include "runtime/connectors/database/values.h"
#include "runtime/state/layout.h"

typedef struct saved_sink {
    df_str lineage, marker_schema;
    int64_t sent_count;
    df_destination destination;
} saved_sink;

static const df_type *saved_type(df_arena *arena) {
    const df_type *text = &df_string_type;
    const df_type *columns = df_list_type(
        arena, DF_RECORD_TYPE(arena, sizeof(df_column), DF_MEMBER(df_column, name, text),
                              DF_MEMBER(df_column, type, text), DF_MEMBER(df_column, takes_null, &df_bool_type)));
    const df_type *destination = DF_RECORD_TYPE(
        arena, sizeof(df_destination), DF_MEMBER(df_destination, schema, text), DF_MEMBER(df_destination, name, text),
        DF_MEMBER(df_destination, columns, columns), DF_MEMBER(df_destination, key, columns));
    return DF_RECORD_TYPE(arena, sizeof(saved_sink), DF_MEMBER(saved_sink, lineage, text),
                          DF_MEMBER(saved_sink, marker_schema, text), DF_MEMBER(saved_sink, sent_count, &df_int_type),
                          DF_MEMBER(saved_sink, destination, destination));
}

df_schema df_database_sink_describe(df_arena *arena, const char *connector) {
    return (df_schema){connector, "", .type = saved_type(arena)};
}

/* Opening. */

const char *df_column_names(df_arena *arena, df_list columns, const char *(*quote)(df_arena *, const char *)) {
    const char *names = "";
    for (int64_t i = 0; i < columns.count; i++)
        names =
            df_arena_printf(arena, "%s%s%s", names, i ? ", " : "", quote(arena, df_column_at(columns, i)->name.data));
    return names;
}

bool df_is_key_field(const df_sink_plan *plan, size_t field) {
    for (size_t i = 0; i < plan->key_field_count; i++)
        if (plan->key_fields[i] == field) return true;
    return false;
}

void df_database_sink_aim(df_database_sink *sink, df_table_name table, df_column *columns) {
    const df_sink_plan *plan = sink->plan;
    df_column *key = DF_NEW_ARRAY(&sink->arena, df_column, plan->key_field_count);
    for (size_t i = 0; i < plan->key_field_count; i++) key[i] = columns[plan->key_fields[i]];
    sink->destination = (df_destination){df_terminated(&sink->arena, table.schema, strlen(table.schema)),
                                         df_terminated(&sink->arena, table.name, strlen(table.name)),
                                         {columns, (int64_t)plan->row->field_count, 0},
                                         {key, (int64_t)plan->key_field_count, 0}};
    sink->marker_schema = sink->destination.schema.data;
}

void *df_database_sink_open(const df_database *database, const df_sink_request *request, df_status *status) {
    const df_sink_plan *plan = &request->stage->sink;
    df_database_sink *sink = df_allocate(database->size);
    *sink = (df_database_sink){database, *request, plan,
                               .patience = *DF_SETTING(plan->settings, "retryFor", DF_DURATION, int64_t),
                               .outbox.run_name = request->run_name};
    sink->lineage = sink->run = df_arena_printf(&sink->arena, "%016" PRIx64, df_random_bits());
    sink->all_fields = DF_NEW_ARRAY(&sink->arena, size_t, plan->row->field_count);
    for (size_t i = 0; i < plan->row->field_count; i++) sink->all_fields[i] = i;
    const char *table =
        df_argument_text(&sink->arena, "table", *DF_SETTING(plan->settings, "table", DF_STRING, df_str), status);
    if (table && df_table_name_parse(&sink->table, &sink->arena, table, status) && database->open(sink, status))
        return sink;
    df_database_sink_close(sink);
    return NULL;
}

void df_database_sink_close(void *opened) {
    df_database_sink *sink = opened;
    sink->database->close(sink);
    df_outbox_close(&sink->outbox);
    df_buffer_free(&sink->gathered);
    df_arena_free(&sink->scratch);
    df_arena_free(&sink->arena);
    df_free(sink);
}

/* Refusals. */

static const char *shown_table(df_database_sink *sink) {
    df_table_name table = sink->table;
    return table.schema ? df_arena_printf(&sink->scratch, "%s.%s", table.schema, table.name) : table.name;
}

bool df_refuse_table(df_database_sink *sink, const char *remedy, df_status *status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *problem = df_arena_vprintf(&sink->scratch, format, arguments);
    va_end(arguments);
    return df_fail(status, DF_BAD_DATA, "`%s` cannot write the table %s: %s%s%s", sink->request.stage->name,
                   shown_table(sink), problem, remedy ? "\n  hint: this would mend it:\n" : "", remedy ? remedy : "");
}

static bool refuse_value(df_database_sink *sink, size_t field, df_cursor value, const char *reason, df_status *status) {
    const df_column *column = df_column_at(sink->destination.columns, (int64_t)field);
    return df_refuse_table(sink, NULL, status, "its column `%s`, of type %s, cannot hold %s: %s", column->name.data,
                           column->type.data, df_show_value(&sink->scratch, sink->plan->row->fields[field].type, value),
                           reason);
}

/* Recovery. */

static void terminate(df_arena *arena, df_str *text) { *text = df_terminated(arena, text->data, text->size); }

static void terminate_columns(df_arena *arena, df_list columns) {
    for (int64_t i = 0; i < columns.count; i++) {
        df_column *column = (df_column *)columns.items + i;
        terminate(arena, &column->name);
        terminate(arena, &column->type);
    }
}

bool df_database_sink_restore(void *opened, df_cursor state, df_status *status) {
    (void)status;
    df_database_sink *sink = opened;
    df_arena *arena = &sink->arena;
    saved_sink saved;
    df_any_get(arena, &state, saved_type(arena), &saved);
    sink->lineage = df_arena_text(arena, saved.lineage.data, saved.lineage.size);
    sink->marker_schema = df_arena_text(arena, saved.marker_schema.data, saved.marker_schema.size);
    sink->outbox.sent_count = saved.sent_count;
    sink->restored = saved.destination;
    terminate(arena, &sink->restored.schema);
    terminate(arena, &sink->restored.name);
    terminate_columns(arena, sink->restored.columns);
    terminate_columns(arena, sink->restored.key);
    return true;
}

bool df_database_sink_restore_attachment(void *sink, const char *name, df_str bytes, df_status *status) {
    return df_outbox_restore(&((df_database_sink *)sink)->outbox, name, bytes, status);
}

static bool send(df_database_sink *sink, df_shipment shipment, df_status *status) {
    df_arena_reset(&sink->scratch);
    df_status cause = {0};
    if (sink->database->send(sink, shipment, &cause)) return true;
    const char *hint = "";
    if (shipment.number && cause.code == DF_BAD_DATA && !sink->has_lost_marker)
        hint =
            df_arena_printf(&sink->scratch,
                            "\n  hint: the rows are kept in the checkpoint, and sent when the job starts again. Change "
                            "the table to take them, or give them up with `--drop-state '%s'`",
                            sink->request.stage->id);
    df_fail(status, cause.code, "%s%s", cause.message, hint);
    df_status_clear(&cause);
    return false;
}

static bool send_parcel(void *sink, int64_t number, df_str parcel, df_status *status) {
    return send(sink, (df_shipment){&((df_database_sink *)sink)->destination, number, parcel}, status);
}

static bool send_restored_parcel(void *sink, int64_t number, df_str parcel, df_status *status) {
    return send(sink, (df_shipment){&((df_database_sink *)sink)->restored, number, parcel}, status);
}

bool df_database_sink_commit(void *sink, uint64_t checkpoint, df_status *status) {
    return df_outbox_send(&((df_database_sink *)sink)->outbox, checkpoint, send_parcel, sink, status);
}

/* What an exactly-once run left is sent that way, whatever this run is. */
bool df_database_sink_start(void *opened, df_status *status) {
    df_database_sink *sink = opened;
    if (!sink->request.is_exactly_once && !df_outbox_has_restored(&sink->outbox)) return true;
    const char *markers = df_arena_printf(&sink->arena, "the table %s." DF_MARKER_TABLE, sink->marker_schema);
    int64_t arrived;
    return sink->database->take_marker(sink, &arrived, status) &&
           df_outbox_settle(&sink->outbox, arrived, markers, sink->request.stage, status) &&
           df_outbox_send(&sink->outbox, 0, send_restored_parcel, sink, status);
}

/* Writing. */

static bool encode(df_database_sink *sink, df_str packed, const size_t *fields, size_t count, df_status *status) {
    df_cursor values = *DF_CURSOR_OVER(packed);
    for (size_t i = 0; i < count; i++) {
        df_cursor value = values;
        const char *problem = sink->database->encode(sink, fields[i], i + 1 == count, &values, &sink->gathered);
        if (DF_UNLIKELY(problem)) return refuse_value(sink, fields[i], value, problem, status);
    }
    return true;
}

static bool encode_row(df_database_sink *sink, df_str row, df_status *status) {
    return encode(sink, row, sink->all_fields, sink->plan->row->field_count, status);
}

static bool encode_change(df_database_sink *sink, df_change change, df_status *status) {
    const df_sink_plan *plan = sink->plan;
    if (!plan->key) return encode_row(sink, change.value, status);
    size_t key_start = df_begin_change(&sink->gathered);
    if (!encode(sink, change.key, plan->key_fields, plan->key_field_count, status)) return false;
    size_t value_start = sink->gathered.size;
    return (change.deletes || encode_row(sink, change.value, status)) &&
           df_end_change(&sink->gathered, key_start, value_start, change.deletes);
}

static df_str take_gathered(df_database_sink *sink) {
    df_str bytes = {sink->gathered.data, sink->gathered.size};
    sink->gathered.size = 0;
    return bytes;
}

bool df_database_sink_flush(void *opened, df_status *status) {
    df_database_sink *sink = opened;
    return !sink->gathered.size || send_parcel(sink, 0, take_gathered(sink), status);
}

bool df_database_sink_write(void *opened, df_str changes, df_status *status) {
    df_database_sink *sink = opened;
    df_arena_reset(&sink->scratch);
    for (df_cursor batch = *DF_CURSOR_OVER(changes); df_cursor_more(&batch);)
        if (!encode_change(sink, df_next_change(&batch), status)) return false;
    if (sink->request.is_exactly_once) return df_outbox_add(&sink->outbox, take_gathered(sink), status);
    return sink->gathered.size < DF_PARCEL_BYTES || df_database_sink_flush(sink, status);
}

bool df_database_sink_snapshot(void *opened, df_snapshot *snapshot, df_status *status) {
    df_database_sink *sink = opened;
    df_arena *scratch = &sink->scratch;
    df_arena_reset(scratch);
    saved_sink saved = {df_str_from_text(scratch, sink->lineage), df_str_from_text(scratch, sink->marker_schema),
                        sink->outbox.sent_count, sink->destination};
    df_any_put(&snapshot->key_groups[0], saved_type(scratch), &saved);
    df_outbox_snapshot(&sink->outbox, snapshot);
    return df_database_sink_flush(sink, status);
}
