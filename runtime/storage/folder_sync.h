/* Making the names in a folder outlast a crash of the machine. A failure leaves its cause in `errno`. */
#pragma once

#include <dflow/base.h>

bool df_sync_folder(const char *folder);
/* Each folder above it. One that may not be read or written is passed over: no job has made it. */
bool df_sync_folders_above(const char *folder);
