#pragma once

#include <dflow/base.h>

/* For names that no other process will choose. */
uint64_t df_random_bits(void);
