/* A source's state: how far each split has been read, and the watermarks. */
#pragma once

#include "runtime/engine/sources/split_set.h"

df_schema df_describe_source(const df_stage_plan *stage, df_arena *arena);

void df_positions_save(const df_split_set *set, const df_branch_time *times, df_buffer *state);
/* Once for each reader that saved, in order. Refuses if what has been read of a split is no longer what it was. */
bool df_positions_restore(df_split_set *set, df_branch_time *times, df_cursor state, df_log *log, df_status *status);
