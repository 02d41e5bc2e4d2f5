/* Telling a topic from another of its name, whose offsets mean nothing to a checkpoint. The library does not give a
 * topic's id before 2.3, so a partition's bookmark is a landmark: the last message that was read from it. */
#pragma once

#include "runtime/connectors/kafka/reader.h"

df_kafka_landmark df_kafka_landmark_at(const rd_kafka_message_t *message);
/* DF_NO_LANDMARK if it is empty. */
df_kafka_landmark df_kafka_landmark_in(df_str bookmark);

/* Fails if one of the topic's partitions has another message where its `restored_landmark` was. One that has none
 * there proves nothing, since retention and compaction remove messages. */
bool df_kafka_check_landmarks(df_kafka_reader *reader, const df_kafka_topic_state *topic, df_status *status);
