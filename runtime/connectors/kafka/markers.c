#include "runtime/connectors/kafka/markers.h"

#include <string.h>

#include <dflow/parse.h>
#include <dflow/print.h>
#include <dflow/time.h>

#include "runtime/connectors/kafka/lookup.h"

enum { POLL_MS = 600, FIRST_SPAN = 1024, SPAN_GROWTH = 16 };

df_kafka_error df_kafka_enqueue_marker(df_kafka_producer *producer, df_kafka_lineage lineage, int64_t number,
                                       df_status *status) {
    char digits[DF_PRINT_ROOM];
    rd_kafka_topic_t *topic = df_kafka_topic(&producer->client, lineage.marker_topic, status);
    if (!topic) return RD_KAFKA_RESP_ERR__INVALID_ARG;
    df_kafka_error error = df_kafka_enqueue(producer, topic, 0, (df_str){lineage.id, strlen(lineage.id)},
                                            (df_str){digits, (size_t)(df_print_int(digits, number) - digits)}, status);
    df_rdkafka.topic_destroy(topic);
    return error;
}

/* Another sink's open transaction hides all that follows it from a reader of what is committed, even the true end. */
static bool find_bounds(const df_kafka_settings *settings, const char *topic, int64_t *start, int64_t *end,
                        df_status *status) {
    df_kafka_lookup reader = {0};
    bool is_found = df_kafka_lookup_open(&reader, settings, topic, "read_uncommitted", "earliest", status) &&
                    df_kafka_find_offsets(&reader.client, reader.topic, RD_KAFKA_OFFSET_BEGINNING, 1, start, status) &&
                    df_kafka_find_offsets(&reader.client, reader.topic, RD_KAFKA_OFFSET_END, 1, end, status);
    df_kafka_lookup_close(&reader);
    return is_found;
}

static void note_marker(const rd_kafka_message_t *message, const char *id, int64_t *number) {
    if (message->key_len != strlen(id) || memcmp(message->key, id, message->key_len) != 0) return;
    char digits[DF_PRINT_ROOM + DF_PADDING] = {0};
    if (message->len && message->len < DF_PRINT_ROOM) memcpy(digits, message->payload, message->len);
    if (df_parse_any_int((df_str){digits, strlen(digits)}, number) != DF_READABLE) *number = 0;
}

static bool read_up_to(df_kafka *client, rd_kafka_queue_t *queue, df_kafka_lineage lineage, int64_t end,
                       int64_t *number, df_status *status) {
    df_tries tries = df_kafka_first_try("read", lineage.marker_topic);
    int64_t held_until = 0;
    for (int64_t next = 0; next < end;) {
        rd_kafka_message_t *message = df_rdkafka.consume_queue(queue, POLL_MS);
        df_kafka_error error = message ? message->err : RD_KAFKA_RESP_ERR__TIMED_OUT;
        bool is_at_end = error == RD_KAFKA_RESP_ERR__PARTITION_EOF;
        if (!error) note_marker(message, lineage.id, number);
        if (!error || is_at_end) next = message->offset + !error;
        if (message) df_rdkafka.message_destroy(message);
        if (is_at_end && next < end && !held_until)
            df_say(client->settings->log, DF_NOTICE, "waiting for another job's transaction on the topic %s to end",
                   lineage.marker_topic);
        if (is_at_end)
            held_until = df_steady_clock() + df_kafka_transaction_timeout_ms(client->settings) * DF_MILLISECOND;
        if (!error || df_steady_clock() < held_until) tries.outage.since = df_steady_clock();
        if (error && !is_at_end && !df_kafka_try_again(client, &tries, error, status)) return false;
    }
    return true;
}

static bool read_span(df_kafka_lookup *reader, df_kafka_lineage lineage, int64_t start, int64_t end, int64_t *number,
                      df_status *status) {
    rd_kafka_queue_t *queue = df_rdkafka.queue_new(reader->client.handle);
    df_rdkafka.consume_start_queue(reader->topic, 0, start, queue);
    bool is_read = read_up_to(&reader->client, queue, lineage, end, number, status);
    df_rdkafka.consume_stop(reader->topic, 0);
    df_rdkafka.queue_destroy(queue);
    return is_read;
}

/* It looks from the end backwards, since compaction leaves the newest segment alone, and that may hold a week's. The
 * first span reaches back to the stable end, where a reader learns that it is held up. */
bool df_kafka_read_marker(const df_kafka_settings *settings, df_kafka_lineage lineage, int64_t *number,
                          df_status *status) {
    int64_t oldest = 0, stable = 0, end = 0;
    df_kafka_lookup reader = {0};
    bool is_read =
        find_bounds(settings, lineage.marker_topic, &oldest, &end, status) &&
        df_kafka_lookup_open(&reader, settings, lineage.marker_topic, "read_committed", "earliest", status) &&
        df_kafka_find_offsets(&reader.client, reader.topic, RD_KAFKA_OFFSET_END, 1, &stable, status);
    *number = 0;
    for (int64_t span = FIRST_SPAN; is_read && !*number && end > oldest; span *= SPAN_GROWTH) {
        int64_t start = df_greatest(oldest, df_least(end - span, stable));
        is_read = read_span(&reader, lineage, start, end, number, status);
        end = start;
    }
    df_kafka_lookup_close(&reader);
    return is_read;
}
