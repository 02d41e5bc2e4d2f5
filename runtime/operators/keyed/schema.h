/* How the state of a keyed operator or an aggregate is described. */
#pragma once

#include <dflow/job.h>

df_schema df_describe_keyed(const df_stage_plan *stage, df_arena *arena);
df_schema df_describe_aggregate(const df_stage_plan *stage, df_arena *arena);

/* One of a key's partial states in an aggregate. Its state is stored as a list of these. */
typedef struct df_stored_pane {
    int64_t first, last;
    _Alignas(DF_ARENA_ALIGNMENT) char state[];
} df_stored_pane;

const df_type *df_stored_panes_type(df_arena *arena, const df_type *state);
