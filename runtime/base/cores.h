#pragma once

#include <dflow/base.h>

/* The cores that this process may run on. */
uint32_t df_core_count(void);
