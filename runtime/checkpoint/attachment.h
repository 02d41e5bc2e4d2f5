/* Reading back what a stage has attached to its snapshot. */
#pragma once

#include <dflow/snapshot.h>

/* Appends `most` of its bytes from `offset` on, or all that are left. */
bool df_attachment_read(const df_attachment *attachment, uint64_t offset, size_t most, df_buffer *bytes,
                        df_status *status);
