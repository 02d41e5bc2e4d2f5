/* A reader's thread, which does what would block the job: it looks for new partitions, notices an outage, and commits
 * offsets to the group. */
#pragma once

#include "runtime/connectors/kafka/reader.h"

/* Until then, only the caller uses the client and the lists. */
bool df_kafka_keeper_start(df_kafka_reader *reader, df_status *status);
/* Waits briefly for the last commit. It need not have started. */
void df_kafka_keeper_stop(df_kafka_reader *reader);

/* The rest do not block, and any thread may call them. */

/* Fails as the keeper has, if it has. */
bool df_kafka_keeper_check(const df_kafka_reader *reader, df_status *status);
void df_kafka_keeper_commit(df_kafka_reader *reader, const df_split_mark *marks, size_t count);
/* Once a partition's queue has been full, librdkafka before 2.2 fetches no more for up to a second, unless it has
 * something else to ask the same broker. This has it ask something. */
void df_kafka_keeper_hurry(df_kafka_partition *partition);
