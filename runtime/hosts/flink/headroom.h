#pragma once

#include <dflow/base.h>

/* How many more bytes this process could use: the least of what its machine, its container and its limit of address
 * space leave. UINT64_MAX if none of them says. */
uint64_t df_memory_headroom(void);
