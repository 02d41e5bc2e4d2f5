/* Sending messages to a topic. They come as in dflow/changes.h, but that a key is a bool for whether there is one, and
 * then its bytes. */
#pragma once

#include "runtime/connectors/kafka/topics.h"

typedef struct df_kafka_producer {
    df_kafka client;
    rd_kafka_topic_t *topic;
    size_t most_message_bytes; /* Of a key and a value. */
} df_kafka_producer;

/* `transactional_id` may be NULL. Whatever it returns, it may be matched by `close`. So may a zeroed one. */
bool df_kafka_producer_open(df_kafka_producer *producer, const df_kafka_settings *settings,
                            const char *transactional_id, df_status *status);
void df_kafka_producer_close(df_kafka_producer *producer);
/* Checks that the topic is there, and sends to it from now on. */
bool df_kafka_producer_aim(df_kafka_producer *producer, const char *topic, df_status *status);

/* How long a transaction may stay open: longer than an outage is borne. */
int64_t df_kafka_transaction_timeout_ms(const df_kafka_settings *settings);

/* Both wait while the library's queue is full. They return an error, and fail the status only if they gave up waiting.
 * A key or value whose `data` is NULL is absent. */
df_kafka_error df_kafka_enqueue(df_kafka_producer *producer, rd_kafka_topic_t *topic, int32_t partition, df_str key,
                                df_str value, df_status *status);
df_kafka_error df_kafka_enqueue_all(df_kafka_producer *producer, df_cursor messages, df_status *status);

/* Outside a transaction. Both fail if any message so far could not be delivered; `flush` waits until all have been. */
bool df_kafka_send(df_kafka_producer *producer, df_cursor messages, df_status *status);
bool df_kafka_flush(df_kafka_producer *producer, df_status *status);
