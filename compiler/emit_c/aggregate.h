/* An aggregate: the state of a group, the step that adds rows to partial states, and the loop over closed groups. */
#pragma once

#include "compiler/emit_c/chain.h"

/* Both return their function's name. */
const char *emit_combine(Program *program, const Step *step);
const char *emit_closed_groups_loop(Program *program, const Stage *stage);

/* Defines the stage's types and its df_aggregator on first use. */
AggregateNames *aggregate_names(Program *program, const Stage *stage);
