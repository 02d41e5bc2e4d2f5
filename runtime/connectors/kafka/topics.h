/* Asking about topics. Calls that `ask` try once, and the rest keep trying through an outage. */
#pragma once

#include <dflow/buffer.h>

#include "runtime/connectors/kafka/client.h"

/* NULL after a failure. */
rd_kafka_topic_t *df_kafka_topic(df_kafka *client, const char *name, df_status *status);

/* The broker that leads each partition, as int32_t by its number. */
df_kafka_error df_kafka_ask_leaders(df_kafka *client, rd_kafka_topic_t *topic, int timeout_ms, df_buffer *leaders);
/* Fails if there is no such topic, and none appears as when a broker creates it on first use. */
bool df_kafka_find_leaders(df_kafka *client, rd_kafka_topic_t *topic, const char *verb, df_buffer *leaders,
                           df_status *status);

/* Fills in the offsets of `count` partitions from `first` on. `when` is RD_KAFKA_OFFSET_BEGINNING, _END or _STORED, or
 * a time in milliseconds. An offset is below 0 where the group has none, or no message is that late. */
df_kafka_error df_kafka_ask_offsets(df_kafka *client, rd_kafka_topic_t *topic, int64_t when, int timeout_ms,
                                    int32_t first, size_t count, int64_t *offsets);
/* From partition 0 on. */
bool df_kafka_find_offsets(df_kafka *client, rd_kafka_topic_t *topic, int64_t when, size_t count, int64_t *offsets,
                           df_status *status);

/* Makes a compacted topic of one partition, unless there is one of that name. */
bool df_kafka_make_compacted(df_kafka *client, const char *name, df_status *status);
