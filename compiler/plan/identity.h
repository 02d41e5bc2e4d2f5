/* How a checkpoint knows the parts of a plan again. */
#pragma once

#include "compiler/plan/plan.h"

/* Sets the `state_id` of each stage of the last pass that has state. */
void plan_state_ids(df_arena *arena, Plan *plan);

/* Without "df_", the name of its df_operator. */
const char *keyed_kind_name(KeyedKind kind);
const df_operator *keyed_kind_operator(KeyedKind kind);

/* As `df_job_plan.shape`. */
uint32_t plan_shape(df_arena *arena, Folder *folder, const Plan *plan);
