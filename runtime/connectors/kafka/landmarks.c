#include "runtime/connectors/kafka/landmarks.h"

#include <inttypes.h>
#include <string.h>

#include "runtime/base/checksum.h"
#include "runtime/connectors/kafka/lookup.h"

enum { POLL_MS = 600 };

static uint32_t add_part(uint32_t so_far, const void *bytes, size_t size) {
    return bytes ? df_checksum(so_far, bytes, size) : so_far;
}

df_kafka_landmark df_kafka_landmark_at(const rd_kafka_message_t *message) {
    return (df_kafka_landmark){message->offset, df_rdkafka.message_timestamp(message, NULL),
                               add_part(add_part(0, message->key, message->key_len), message->payload, message->len)};
}

df_kafka_landmark df_kafka_landmark_in(df_str bookmark) {
    df_kafka_landmark landmark = DF_NO_LANDMARK;
    if (bookmark.size == sizeof landmark) memcpy(&landmark, bookmark.data, sizeof landmark);
    return landmark;
}

/* A failure to fetch is left for the partition's reader to meet. */
static bool check_message(const df_kafka_partition *partition, const rd_kafka_message_t *message, df_status *status) {
    df_kafka_landmark known = partition->restored_landmark;
    if (message->err || message->offset != known.offset) return true;
    df_kafka_landmark found = df_kafka_landmark_at(message);
    return (found.timestamp == known.timestamp && found.checksum == known.checksum) ||
           df_fail(
               status, DF_BAD_DATA,
               "%s has another message at offset %" PRId64
               " than the job read there: the topic was made anew or has lost messages, or this is another cluster\n"
               "  hint: to read the source afresh from its `start`, add `--drop-state 'NAME:source'` with its name",
               partition->shown_name, known.offset);
}

/* Takes the first answer of each partition that `is_awaited`. */
static bool check_answers(df_kafka_lookup *lookup, rd_kafka_queue_t *queue, const df_kafka_topic_state *topic,
                          bool *is_awaited, df_status *status) {
    size_t count = df_kafka_partition_count(topic);
    df_tries tries = df_kafka_first_try("read", topic->name.data);
    bool is_well = true;
    while (is_well && memchr(is_awaited, true, count)) {
        rd_kafka_message_t *message = df_rdkafka.consume_queue(queue, POLL_MS);
        if (!message) {
            is_well = df_kafka_try_again(&lookup->client, &tries, RD_KAFKA_RESP_ERR__TIMED_OUT, status);
            continue;
        }
        size_t number = (size_t)message->partition;
        if (number < count && is_awaited[number]) {
            is_well = check_message(df_kafka_partition_at(topic, number), message, status);
            is_awaited[number] = false;
            df_rdkafka.consume_stop(lookup->topic, message->partition);
            tries.outage.since = df_steady_clock();
        }
        df_rdkafka.message_destroy(message);
    }
    return is_well;
}

static bool look_up(df_kafka_lookup *lookup, const df_kafka_topic_state *topic, df_status *status) {
    size_t count = df_kafka_partition_count(topic);
    bool *is_awaited = df_allocate(count * sizeof *is_awaited);
    rd_kafka_queue_t *queue = df_rdkafka.queue_new(lookup->client.handle);
    for (size_t i = 0; i < count; i++) {
        int64_t offset = df_kafka_partition_at(topic, i)->restored_landmark.offset;
        is_awaited[i] = offset >= 0 && df_rdkafka.consume_start_queue(lookup->topic, (int32_t)i, offset, queue) == 0;
    }
    bool is_same = check_answers(lookup, queue, topic, is_awaited, status);
    for (size_t i = 0; i < count; i++)
        if (is_awaited[i]) df_rdkafka.consume_stop(lookup->topic, (int32_t)i);
    df_rdkafka.queue_destroy(queue);
    df_free(is_awaited);
    return is_same;
}

static bool has_landmarks(const df_kafka_topic_state *topic) {
    for (size_t i = 0; i < df_kafka_partition_count(topic); i++)
        if (df_kafka_partition_at(topic, i)->restored_landmark.offset >= 0) return true;
    return false;
}

bool df_kafka_check_landmarks(df_kafka_reader *reader, const df_kafka_topic_state *topic, df_status *status) {
    if (!has_landmarks(topic)) return true;
    df_kafka_lookup lookup = {0};
    df_buffer leaders = {0};
    bool is_same =
        df_kafka_lookup_open(&lookup, &reader->settings, topic->name.data, "read_uncommitted", "error", status) &&
        df_kafka_find_leaders(&lookup.client, lookup.topic, "read", &leaders, status) &&
        look_up(&lookup, topic, status);
    df_buffer_free(&leaders);
    df_kafka_lookup_close(&lookup);
    return is_same;
}
