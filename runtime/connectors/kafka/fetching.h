/* One partition as a split: the calls of df_source_connector that take its messages. */
#pragma once

#include "runtime/connectors/connector.h"

void *df_kafka_split_open(const df_split_request *request, df_status *status);
df_claim df_kafka_split_claim(void *split, df_extent *extent, df_status *status);
bool df_kafka_split_read(const void *split, df_extent *extent, df_chunk *chunk, df_status *status);
void df_kafka_split_close(void *split);
