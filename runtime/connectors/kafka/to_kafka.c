/* `toKafka`. Exactly once, messages wait in an outbox until their checkpoint is stored. Otherwise they are sent at
 * once, and a checkpoint waits until they have arrived. */
#include <string.h>

#include <dflow/any.h>
#include <dflow/changes.h>
#include <dflow/wire.h>

#include "runtime/connectors/connector.h"
#include "runtime/connectors/kafka/transactions.h"
#include "runtime/connectors/outbox.h"
#include "runtime/formats/json/values.h"
#include "runtime/formats/style.h"
#include "runtime/state/layout.h"

typedef struct saved_sink {
    df_str id, marker_topic, topic;
    int64_t sent_count;
} saved_sink;

typedef struct kafka_sink {
    df_sink_request request;
    df_arena arena, scratch;
    const df_type *saved_type;
    df_kafka_settings settings;
    const char *topic;
    const char *restored_topic; /* Where the restored parcels are bound, or NULL if it starts from nothing. */
    df_kafka_lineage lineage;
    df_kafka_producer producer;
    df_outbox outbox;
    df_buffer messages;
} kafka_sink;

static df_schema describe(df_arena *arena) {
    return (df_schema){"toKafka", "",
                       .type = DF_RECORD_TYPE(arena, sizeof(saved_sink), DF_MEMBER(saved_sink, id, &df_string_type),
                                              DF_MEMBER(saved_sink, marker_topic, &df_string_type),
                                              DF_MEMBER(saved_sink, topic, &df_string_type),
                                              DF_MEMBER(saved_sink, sent_count, &df_int_type))};
}

static void close_kafka(void *opened) {
    kafka_sink *sink = opened;
    df_kafka_producer_close(&sink->producer);
    df_outbox_close(&sink->outbox);
    df_buffer_free(&sink->messages);
    df_arena_free(&sink->scratch);
    df_arena_free(&sink->arena);
    df_free(sink);
}

static bool choose_codec(kafka_sink *sink, df_status *status) {
    const df_sink_plan *plan = &sink->request.stage->sink;
    const df_format *format = plan->format.format;
    if (!format->encode_message) return df_fail(status, DF_BAD_USAGE, "`toKafka` cannot write messages in that format");
    if (format->for_subject)
        *plan->codec = format->for_subject(plan->format.codec, &sink->arena,
                                           df_arena_printf(&sink->arena, "%s-value", sink->topic), status);
    return *plan->codec;
}

static void *open_kafka(const df_sink_request *request, df_status *status) {
    df_settings settings = request->stage->sink.settings;
    kafka_sink *sink = df_allocate(sizeof *sink);
    *sink = (kafka_sink){*request, .outbox.run_name = request->run_name};
    sink->saved_type = describe(&sink->arena).type;
    sink->topic = df_argument_text(&sink->arena, "topic", *DF_SETTING(settings, "topic", DF_STRING, df_str), status);
    if (!sink->topic || !df_kafka_settings_read(&sink->settings, &sink->arena, settings, request->log, status) ||
        !choose_codec(sink, status)) {
        close_kafka(sink);
        return NULL;
    }
    const char *prefix = df_kafka_setting(&sink->settings, "transactional.id");
    sink->lineage = (df_kafka_lineage){
        df_arena_printf(&sink->arena, "%s-%s", prefix ? prefix : "dflow", request->run_name ? request->run_name : ""),
        df_arena_printf(&sink->arena, "%s-dflow-progress", sink->topic)};
    return sink;
}

/* Starting. */

static bool fence(kafka_sink *sink, df_status *status) {
    return df_kafka_producer_open(&sink->producer, &sink->settings, sink->lineage.id, status) &&
           df_kafka_fence(&sink->producer, sink->topic, status);
}

static const char *as_text(kafka_sink *sink, df_str text) { return df_arena_text(&sink->arena, text.data, text.size); }

/* It fences now, since a transaction that it left open would keep another sink of the topic from reading its marker. */
static bool restore(void *opened, df_cursor state, df_status *status) {
    kafka_sink *sink = opened;
    saved_sink saved;
    df_any_get(&sink->arena, &state, sink->saved_type, &saved);
    sink->lineage = (df_kafka_lineage){as_text(sink, saved.id), as_text(sink, saved.marker_topic)};
    sink->restored_topic = as_text(sink, saved.topic);
    sink->outbox.sent_count = saved.sent_count;
    return !sink->request.is_exactly_once || fence(sink, status);
}

static bool restore_attachment(void *sink, const char *name, df_str bytes, df_status *status) {
    return df_outbox_restore(&((kafka_sink *)sink)->outbox, name, bytes, status);
}

static bool send_parcel(void *opened, int64_t number, df_str messages, df_status *status) {
    kafka_sink *sink = opened;
    return df_kafka_send_parcel(&sink->producer, sink->lineage, number, *DF_CURSOR_OVER(messages), status);
}

static bool commit(void *sink, uint64_t checkpoint, df_status *status) {
    return df_outbox_send(&((kafka_sink *)sink)->outbox, checkpoint, send_parcel, sink, status);
}

static bool send_restored(kafka_sink *sink, df_status *status) {
    const char *markers = df_arena_printf(&sink->arena, "the topic %s", sink->lineage.marker_topic);
    int64_t arrived;
    return df_kafka_read_marker(&sink->settings, sink->lineage, &arrived, status) &&
           df_outbox_settle(&sink->outbox, arrived, markers, sink->request.stage, status) &&
           (!df_outbox_has_restored(&sink->outbox) ||
            (df_kafka_producer_aim(&sink->producer, sink->restored_topic, status) && commit(sink, 0, status)));
}

static bool start_transactions(kafka_sink *sink, df_status *status) {
    return (sink->producer.client.handle || fence(sink, status)) &&
           df_kafka_make_compacted(&sink->producer.client, sink->lineage.marker_topic, status) &&
           df_kafka_producer_aim(&sink->producer, sink->lineage.marker_topic, status) &&
           (!sink->restored_topic || send_restored(sink, status));
}

/* What an exactly-once run left is sent that way, whatever this run is. */
static bool start(void *opened, df_status *status) {
    kafka_sink *sink = opened;
    if ((sink->request.is_exactly_once || df_outbox_has_restored(&sink->outbox)) && !start_transactions(sink, status))
        return false;
    if (!sink->request.is_exactly_once) {
        df_kafka_producer_close(&sink->producer);
        if (!df_kafka_producer_open(&sink->producer, &sink->settings, NULL, status)) return false;
    }
    return df_kafka_producer_aim(&sink->producer, sink->topic, status);
}

/* Writing. */

/* Text and bytes are written as they are, another scalar as its text, and anything else as JSON. */
static void put_key(kafka_sink *sink, df_str packed) {
    const df_type *type = sink->request.stage->sink.key;
    void *key = type ? df_arena_allocate(&sink->scratch, type->size) : NULL;
    if (type) df_any_get(&sink->scratch, &(df_cursor){packed.data, packed.data + packed.size}, type, key);
    bool is_present = type && (type->kind != DF_OPTIONAL || df_optional_present(type, key));
    df_buffer_append(&sink->messages, &is_present, sizeof is_present);
    if (!is_present) return;
    type = df_without_optional(type);
    if (df_is_text(type))
        df_buffer_append(&sink->messages, ((df_str *)key)->data, ((df_str *)key)->size);
    else if (df_is_nested(type))
        df_json_write_value(&sink->messages, &df_plain_style, type, key);
    else
        df_write_scalar(&sink->messages, &df_plain_style, type, key);
}

/* One that is too large is refused here, before it is in a checkpoint. */
static bool put_message(kafka_sink *sink, df_change change, df_status *status) {
    size_t key_start = df_begin_change(&sink->messages);
    put_key(sink, change.key);
    size_t value_start = sink->messages.size, size = value_start - key_start - 1 + change.value.size;
    df_buffer_append(&sink->messages, change.value.data, change.value.size);
    df_end_change(&sink->messages, key_start, value_start, change.deletes);
    return size <= sink->producer.most_message_bytes ||
           df_fail(status, DF_BAD_DATA,
                   "a message of %zu bytes is too large for the topic %s, whose producer takes %zu\n"
                   "  hint: raise `message.max.bytes` in `config`, and the topic's `max.message.bytes` to match",
                   size, sink->topic, sink->producer.most_message_bytes);
}

static bool write_changes(void *opened, df_str changes, df_status *status) {
    kafka_sink *sink = opened;
    sink->messages.size = 0;
    df_arena_reset(&sink->scratch);
    for (df_cursor batch = {changes.data, changes.data + changes.size}; df_cursor_more(&batch);)
        if (!put_message(sink, df_next_change(&batch), status)) return false;
    if (sink->request.is_exactly_once)
        return df_outbox_add(&sink->outbox, (df_str){sink->messages.data, sink->messages.size}, status);
    return df_kafka_send(&sink->producer, df_cursor_over(&sink->messages), status);
}

static bool flush(void *opened, df_status *status) {
    kafka_sink *sink = opened;
    return sink->request.is_exactly_once || df_kafka_flush(&sink->producer, status);
}

static df_str as_str(const char *text) { return (df_str){text, strlen(text)}; }

static bool snapshot(void *opened, df_snapshot *snapshot, df_status *status) {
    kafka_sink *sink = opened;
    saved_sink saved = {as_str(sink->lineage.id), as_str(sink->lineage.marker_topic), as_str(sink->topic),
                        sink->outbox.sent_count};
    df_any_put(&snapshot->key_groups[0], sink->saved_type, &saved);
    df_outbox_snapshot(&sink->outbox, snapshot);
    return flush(sink, status);
}

const df_sink_connector df_to_kafka = {
    .commits_as_it_goes = true,
    .describe = describe,
    .open = open_kafka,
    .restore = restore,
    .restore_attachment = restore_attachment,
    .start = start,
    .write = write_changes,
    .end = flush,
    .snapshot = snapshot,
    .commit = commit,
    .close = close_kafka,
};
