/* What storages, and files that appear whole, need of the operating system. */
#pragma once

#include <dflow/base.h>

/* Makes the names in a folder outlast a crash of the machine. A failure leaves its cause in `errno`. */
bool df_sync_folder(const char *folder);
/* The same for each folder above it. One that may not be read or written is passed over: no job has made it. */
bool df_sync_folders_above(const char *folder);

/* For names that no other process will choose. */
uint64_t df_random_bits(void);

/* Never goes back, and goes on while the machine is suspended. */
int64_t df_uptime_millis(void);
void df_sleep_millis(int64_t millis);
