/* Running a df_fold over held rows, and taking its result. */
#pragma once

#include "runtime/operators/keyed/held.h"

bool df_merge_states(df_keyed *self, df_arena *arena, void *state, const void *later);

/* The state of the rows from one spot up to another, in the scratch arena; NULL after a failure. Whole blocks remember
 * their own states, so after a few changes a long timeline costs a merge for each block. */
void *df_fold_rows(df_keyed *self, df_timeline *rows, df_spot from, df_spot to);

/* The row that the state gives, in the scratch arena. */
bool df_fold_result(df_keyed *self, df_fold_subject subject, const void *state, df_str *row);
bool df_emit_result(df_keyed *self, df_fold_subject subject, const void *state, df_stamp stamp);
