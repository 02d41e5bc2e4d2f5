/* Putting a plan together: stages, the steps in them and the edges between them. */
#pragma once

#include "compiler/plan/plan.h"

/* A point in a chain where a node's rows can be had. */
typedef struct Outlet {
    Stage *stage;
    Steps *steps; /* Where a step that takes them goes. */
    const Type *row;
    uint32_t branch;
    bool numbered; /* Its batches have the numbers of a source's chunks, so their order can be rebuilt. */
    bool retracts;
    const Stage *reader; /* The source whose rows reach each key in the order read, if they do. */
    Steps *late;         /* Where a step goes that takes the rows that were just found late. */
} Outlet;

typedef struct Builder {
    df_arena *arena;
    Plan *plan;
    uint32_t pass;
} Builder;

#define JOB_PARALLELISM ((Parallelism){0})
#define ONE_INSTANCE ((Parallelism){.fixed = 1})

bool parallelism_is_set(Parallelism parallelism);
/* Only if that is certain, whatever the params. */
bool parallelism_equal(Parallelism one, Parallelism other);

Stage *add_stage(Builder *builder, StageKind kind, const Node *node, const Type *row, Parallelism parallelism);
Outlet stage_outlet(Stage *stage);

Step *new_step(Builder *builder, StepKind kind, const Node *node, const Type *row);
Step *add_step(Builder *builder, Outlet at, StepKind kind, const Node *node);
/* The rows that a step passes on. */
Outlet step_outlet(Outlet before, Step *step, const Type *row);

/* Ends a chain with a step that writes to a new edge. One into a single instance becomes DF_GLOBAL, and a forward one
 * between unequal numbers of instances DF_REBALANCE. */
Edge *add_edge(Builder *builder, Outlet from, StepKind kind, Stage *to, df_partitioner partitioner);
