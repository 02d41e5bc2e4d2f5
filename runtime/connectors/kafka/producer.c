#include "runtime/connectors/kafka/producer.h"

#include <inttypes.h>
#include <stdio.h>

#include <dflow/changes.h>
#include <dflow/time.h>

/* Brokers allow a transaction 15 minutes at most, unless they are told otherwise. */
enum { SPARE_MS = 60000, LONGEST_TRANSACTION_MS = 900000, MESSAGE_OVERHEAD_BYTES = 64, NUMBER_ROOM = 24 };
enum { USUAL_MESSAGE_BYTES = 1000000, USUAL_QUEUE_KB = 32768 };

int64_t df_kafka_transaction_timeout_ms(const df_kafka_settings *settings) {
    return df_kafka_number(settings, "transaction.timeout.ms",
                           df_least(settings->patience / DF_MILLISECOND + SPARE_MS, LONGEST_TRANSACTION_MS));
}

bool df_kafka_producer_open(df_kafka_producer *producer, const df_kafka_settings *settings,
                            const char *transactional_id, df_status *status) {
    int64_t message_bytes = df_kafka_number(settings, "message.max.bytes", USUAL_MESSAGE_BYTES);
    char timeout[NUMBER_ROOM], queue_kb[NUMBER_ROOM];
    snprintf(timeout, sizeof timeout, "%" PRId64, df_kafka_transaction_timeout_ms(settings));
    snprintf(queue_kb, sizeof queue_kb, "%" PRId64, df_greatest(USUAL_QUEUE_KB, message_bytes / 1024 + 1));
    const df_kafka_property defaults[] = {
        {"partitioner", "murmur2_random"}, /* As Java's clients place keys. */
        {"enable.idempotence", "true"},
        {"queue.buffering.max.kbytes", queue_kb},
        {"message.timeout.ms", transactional_id ? timeout : "0"}, /* Giving up is left to `retryFor`. */
        {"transaction.timeout.ms", transactional_id ? timeout : NULL},
        {0},
    };
    const df_kafka_property fixed[] = {
        {"transactional.id", transactional_id}, {"delivery.report.only.error", "true"}, {0}};
    *producer = (df_kafka_producer){.most_message_bytes = (size_t)(message_bytes - MESSAGE_OVERHEAD_BYTES)};
    return df_kafka_open(&producer->client, settings, RD_KAFKA_PRODUCER, defaults, fixed, status);
}

void df_kafka_producer_close(df_kafka_producer *producer) {
    if (producer->topic) df_rdkafka.topic_destroy(producer->topic);
    producer->topic = NULL;
    df_kafka_close(&producer->client);
}

bool df_kafka_producer_aim(df_kafka_producer *producer, const char *topic, df_status *status) {
    if (producer->topic) df_rdkafka.topic_destroy(producer->topic);
    producer->topic = df_kafka_topic(&producer->client, topic, status);
    df_buffer leaders = {0};
    bool is_there =
        producer->topic && df_kafka_find_leaders(&producer->client, producer->topic, "write", &leaders, status);
    df_buffer_free(&leaders);
    return is_there;
}

static df_kafka_error try_to_enqueue(rd_kafka_topic_t *topic, int32_t partition, df_str key, df_str value) {
    bool is_queued = df_rdkafka.produce(topic, partition, RD_KAFKA_MSG_F_COPY, (void *)value.data, value.size, key.data,
                                        key.size, NULL) == 0;
    return is_queued ? RD_KAFKA_RESP_ERR_NO_ERROR : df_rdkafka.last_error();
}

df_kafka_error df_kafka_enqueue(df_kafka_producer *producer, rd_kafka_topic_t *topic, int32_t partition, df_str key,
                                df_str value, df_status *status) {
    df_kafka_error error = try_to_enqueue(topic, partition, key, value);
    if (error != RD_KAFKA_RESP_ERR__QUEUE_FULL) return error;
    df_tries tries = df_kafka_first_try("write", df_rdkafka.topic_name(topic));
    while (error == RD_KAFKA_RESP_ERR__QUEUE_FULL && df_kafka_try_again(&producer->client, &tries, error, status))
        error = try_to_enqueue(topic, partition, key, value);
    return error;
}

df_kafka_error df_kafka_enqueue_all(df_kafka_producer *producer, df_cursor messages, df_status *status) {
    df_kafka_error error = RD_KAFKA_RESP_ERR_NO_ERROR;
    while (!error && df_cursor_more(&messages)) {
        df_change change = df_get_change(&messages);
        df_str key = change.key.data[0] ? (df_str){change.key.data + 1, change.key.size - 1} : (df_str){0};
        error = df_kafka_enqueue(producer, producer->topic, RD_KAFKA_PARTITION_UA, key,
                                 change.deletes ? (df_str){0} : change.value, status);
    }
    return error;
}

static bool check_delivery(df_kafka_producer *producer, df_kafka_error error, df_status *status) {
    df_kafka *client = &producer->client;
    df_rdkafka.poll(client->handle, 0);
    if (client->undelivered) error = client->undelivered;
    if (!error) return true;
    df_tries tries = df_kafka_first_try("write", df_rdkafka.topic_name(producer->topic));
    return df_kafka_fail(client, &tries, error, status);
}

bool df_kafka_send(df_kafka_producer *producer, df_cursor messages, df_status *status) {
    return check_delivery(producer, df_kafka_enqueue_all(producer, messages, status), status);
}

bool df_kafka_flush(df_kafka_producer *producer, df_status *status) {
    df_tries tries = df_kafka_first_try("write", df_rdkafka.topic_name(producer->topic));
    for (df_kafka_error error; (error = df_rdkafka.flush(producer->client.handle, tries.timeout_ms));)
        if (!df_kafka_try_again(&producer->client, &tries, error, status)) return false;
    return check_delivery(producer, RD_KAFKA_RESP_ERR_NO_ERROR, status);
}
