/* `range(from, to)`. */
#pragma once

#include <dflow/context.h>

enum { DF_LONGEST_RANGE = 100000000 };

/* The ints from `from` up to but not including `to`. Faults if they are more than DF_LONGEST_RANGE. */
bool df_range(df_context *context, int64_t from, int64_t to, df_list *range);
