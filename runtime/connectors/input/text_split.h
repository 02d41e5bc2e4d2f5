/* A split that is a stream of text, such as a file or a socket. It is cut into chunks where its format expects a record
 * to start. All but the first two are calls of a df_source_connector as they stand. */
#pragma once

#include "runtime/connectors/input/byte_stream.h"

/* Takes over `stored`. NULL after a failure. */
void *df_text_split_open(const df_split_request *request, df_stored_input stored, df_status *status);
/* Takes over `stored`, which can be read again. */
df_verdict df_text_split_verify(const df_split_request *request, df_stored_input stored, df_fingerprint fingerprint,
                                df_status *status);
bool df_text_split_reads_in_claim(const void *split);
df_claim df_text_split_claim(void *split, df_extent *extent, df_status *status);
bool df_text_split_read(const void *split, df_extent *extent, df_chunk *chunk, df_status *status);
void df_text_split_close(void *split);
