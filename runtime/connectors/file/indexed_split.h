/* A split that is a file in a format with an index, which is read by position and not from start to end. Its offsets
 * count rows. The calls are as in text_split.h. */
#pragma once

#include "runtime/connectors/input/stored_input.h"

void *df_indexed_split_open(const df_split_request *request, df_stored_input stored, df_status *status);
df_verdict df_indexed_split_verify(const df_split_request *request, df_stored_input stored, df_fingerprint fingerprint,
                                   df_status *status);
df_claim df_indexed_split_claim(void *split, df_extent *extent, df_status *status);
bool df_indexed_split_read(const void *split, df_extent *extent, df_chunk *chunk, df_status *status);
void df_indexed_split_close(void *split);
