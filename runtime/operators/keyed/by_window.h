/* Operators whose state is by key and window. The entry's key is the row's, followed by the window's end. */
#pragma once

#include "runtime/operators/keyed/operator.h"

/* The row as it counts in one window. Its key lasts until the next call, and stays in the same key group. */
df_keyed_row df_row_in_window(df_keyed *self, const df_keyed_row *row, int64_t window);

/* The key in the scratch arena, and the bounds of the window. */
df_fold_subject df_window_of_entry(df_keyed *self, const df_entry *entry);
