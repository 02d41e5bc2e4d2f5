/* Sending numbered parcels exactly once. librdkafka cannot take up a transaction after a crash, so each parcel goes
 * with a marker of its number on a topic of markers, from which a later run learns what arrived. */
#pragma once

#include "runtime/connectors/kafka/markers.h"

/* Aborts what an earlier run left open, and keeps any that still runs from writing more. */
bool df_kafka_fence(df_kafka_producer *producer, const char *topic, df_status *status);
bool df_kafka_send_parcel(df_kafka_producer *producer, df_kafka_lineage lineage, int64_t number, df_cursor messages,
                          df_status *status);
