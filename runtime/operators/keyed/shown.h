/* The one row that a key has in a table, as the stages downstream know it. */
#pragma once

#include "runtime/operators/keyed/held.h"

typedef struct df_shown {
    df_held row;
    bool is_present;
} df_shown;

const df_type *df_shown_type(df_keyed *self);

/* Deletes the old row and inserts the new, unless they are the same. `row` is NULL for none. */
bool df_show(df_keyed *self, df_shown *shown, const df_held *row, int64_t moment);
