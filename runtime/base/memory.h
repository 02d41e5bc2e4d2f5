/* For a host that must not let the job take all the memory that the system would grant. */
#pragma once

#include <dflow/base.h>

/* Asked before each large allocation, unless it is NULL. It is set before any thread allocates. */
extern bool (*df_memory_has_room)(size_t size);
