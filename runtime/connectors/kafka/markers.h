/* A marker says which parcel of a sink arrived last. It is a message on partition 0 of a compacted topic, with the
 * sink's id as its key and the parcel's number, in decimal, as its value. */
#pragma once

#include "runtime/connectors/kafka/producer.h"

/* One for all runs of a sink. */
typedef struct df_kafka_lineage {
    const char *id; /* Its transactional id, and the key of its markers. */
    const char *marker_topic;
} df_kafka_lineage;

/* As `df_kafka_enqueue`. */
df_kafka_error df_kafka_enqueue_marker(df_kafka_producer *producer, df_kafka_lineage lineage, int64_t number,
                                       df_status *status);
/* Gives 0 if there is none. No transaction of that id may be open. */
bool df_kafka_read_marker(const df_kafka_settings *settings, df_kafka_lineage lineage, int64_t *number,
                          df_status *status);
