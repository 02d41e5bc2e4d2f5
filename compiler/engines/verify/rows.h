/* The rows that a sink got, as a multiset, and the differences between two. */
#pragma once

#include <dflow/buffer.h>
#include <dflow/status.h>
#include <dflow/value.h>

#include "compiler/base/vec.h"

/* Lines of JSON, sorted. */
typedef Vec(df_str) RowSet;

bool row_set_read(df_arena *arena, const char *path, RowSet *rows, df_status *status);

typedef struct Difference {
    RowSet missing, extra; /* In the first set alone, and in the second alone. */
    size_t close_count;    /* Of pairs that differ only in the last digits of floats, and so count as the same. */
} Difference;

Difference row_set_compare(df_arena *arena, const df_type *row, RowSet first, RowSet second);
