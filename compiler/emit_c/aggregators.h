/* The aggregator calls of one record, over one state. `state` is a C lvalue of the state's type. */
#pragma once

#include "compiler/emit_c/chain.h"

/* Remembers what `aggregation_state_type` gives. */
const Type *aggregation_state(Emitter *out, const Aggregation *aggregation);

/* Before a row is added, with `stamp` in scope. */
void emit_tie_rule(Emitter *out, const Aggregation *aggregation, bool ties_by_value);

/* These need `state_arena`, and the second `row`. */
void emit_start_state(Emitter *out, const Aggregation *aggregation, const char *state);
void emit_add_to_state(Emitter *out, const Aggregation *aggregation, const char *state, bool removes);
/* Computes the whole row, from the key and the window or row that the caller has bound. */
const char *emit_result_of_state(Emitter *out, const Node *node, const char *state);

/* Defines the `merge` of a df_aggregator or df_fold. */
const char *emit_merge_function(Emitter *out, const Node *node);
