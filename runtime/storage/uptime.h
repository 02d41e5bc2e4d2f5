/* The clock of leases and retries. It never goes back, and goes on while the machine is suspended. */
#pragma once

#include <dflow/base.h>

int64_t df_uptime_millis(void);
void df_sleep_millis(int64_t millis);
