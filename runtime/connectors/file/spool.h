/* A pipe gives each byte to one reader only. A spool keeps them in a temporary file that has no name, so that every
 * input opened on it sees them all. Those may be on different threads, and are closed before the spool. */
#pragma once

#include "runtime/connectors/file/stored_input.h"

df_spool *df_spool_open(const char *path, df_status *status);
void df_spool_close(df_spool *spool);

void df_stored_open_spool(df_stored_input *input, df_spool *spool);
/* What `df_stored_read` does for such an input. */
df_read_outcome df_spool_read(df_stored_input *input, df_buffer *bytes, size_t most, df_status *status);
