/* A consumer of its own for a look at a few messages of one topic. It has no group, and tells of a partition's end. */
#pragma once

#include "runtime/connectors/kafka/topics.h"

typedef struct df_kafka_lookup {
    df_kafka client;
    rd_kafka_topic_t *topic;
} df_kafka_lookup;

/* `isolation` and `reset` are its `isolation.level` and `auto.offset.reset`. Whatever it returns, it may be matched by
 * `close`. So may a zeroed one. */
bool df_kafka_lookup_open(df_kafka_lookup *lookup, const df_kafka_settings *settings, const char *topic,
                          const char *isolation, const char *reset, df_status *status);
void df_kafka_lookup_close(df_kafka_lookup *lookup);
