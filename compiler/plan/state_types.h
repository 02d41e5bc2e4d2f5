/* The types of what operators keep. Checkpoints store the names of their fields. */
#pragma once

#include "compiler/graph/graph.h"

bool call_can_skip_rows(const AggregatorCall *call);

/* A record with a field for each call, and then a count of the rows of each that can skip some. */
const Type *aggregation_state_type(df_arena *arena, Types *types, const Aggregation *aggregation);
const Type *operator_variables_type(df_arena *arena, Types *types, const Operator *own);
