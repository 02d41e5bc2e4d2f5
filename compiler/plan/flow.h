/* What the planner must know of each node's rows, from one pass over the graph each way. */
#pragma once

#include "compiler/graph/nodes.h"

typedef struct Flow {
    bool reaches_sink;
    bool is_endless, is_timed;
    /* A table that is given as it changes. Any other is given once, when it is final, and so never takes a row back. */
    bool is_changing;
    bool retracts;
    /* Its rows keep the times that an `ordered()` judged, so a user's operator can put them in order again. */
    bool follows_ordered;
    bool in_time_order;  /* They also still reach each key in that order. */
    bool ties_by_value;  /* Rows of one position may have come by different ways. */
    uint32_t wave, pack; /* Of a source: see dflow/source.h. */
} Flow;

/* By node. */
const Flow *trace_flows(df_arena *arena, const Graph *graph);

/* Otherwise its right side is read whole, in a pass before. */
bool lookup_is_changing(const Flow *flows, const Node *lookup);
