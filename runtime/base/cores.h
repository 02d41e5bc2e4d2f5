#pragma once

#include <dflow/base.h>

/* The cores that this process may run on, or fewer if its container's CPU limit would not keep those busy. */
uint32_t df_core_count(void);

/* The CPU limit in that control group's folder, of either version, in cores and rounded up. UINT32_MAX for none. */
uint32_t df_core_limit(const char *control_group);
