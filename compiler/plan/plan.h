/* The graph, cut into stages. A stage runs a tree of fused steps; an edge carries batches from one stage to another.
 * The plan decides everything, so that emitters only print. */
#pragma once

#include <dflow/job.h>

#include "compiler/graph/fold.h"

typedef enum StepKind {
    STEP_TRANSFORM,  /* `map`, `filter`, `flatMap`, `filterMap` or `changes`. */
    STEP_EVENT_TIME, /* Ends the first loop of a source. */
    STEP_WINDOW,     /* Finds a row's open windows, or that it is late. */
    STEP_LOOKUP,
    STEP_KEYED, /* An operator that keeps whole rows by key, such as a join. It starts its chain. */
    /* These end a chain. */
    STEP_SEND,    /* Writes the row to `edge`. */
    STEP_COMBINE, /* Adds it to a partial aggregate on `edge`. */
    STEP_ENCODE,  /* Writes it to `edge` in a sink's format. */
    STEP_FILL,    /* Adds it to the table of a lookup. */
    STEP_DISCARD,
} StepKind;

typedef struct Step Step;
typedef struct Stage Stage;
typedef Vec(Step *) Steps;

typedef struct Edge {
    Stage *from, *to;
    uint32_t id;
    uint32_t output; /* Among those of `from`. */
    df_partitioner partitioner;
    bool in_order;
    uint32_t branch;
    IrLambda key; /* Of the rows, where they go by key. */
} Edge;

enum { NO_SLOT = -1 };

struct Step {
    StepKind kind;
    const Node *node; /* For STEP_SEND, the one that the rows are sent to. */
    const Type *row;  /* What it takes. */
    unsigned stamp;   /* The DF_STAMP_ parts that it and the steps after it read. */
    bool is_called;   /* It is a function of its own, not inlined into the step before. */
    Steps next;
    Steps late; /* Of a window or a keyed operator. */
    const Edge *edge;
    int slot; /* A lookup's table, or the count of a window's late rows, among the job's. */
};

/* One way out of a source: see dflow/source.h. */
typedef struct Branch {
    df_branch_kind kind;
    const Node *node; /* The source, its `rejected`, or an `eventTime`. */
    Step *first_loop; /* The steps up to that `eventTime`, in a line. */
    Steps next;
} Branch;

/* A fixed number, or one computed at launch, or with neither the job's. */
typedef struct Parallelism {
    int64_t fixed;
    const IrExpr *computed;
} Parallelism;

typedef enum StageKind { STAGE_SOURCE, STAGE_ROWS, STAGE_AGGREGATE, STAGE_SORT, STAGE_SINK } StageKind;

struct Stage {
    StageKind kind;
    uint32_t id, pass;
    const Node *node;
    Parallelism parallelism;
    const Type *row; /* What it hands to its steps. */
    unsigned stamp;  /* The DF_STAMP_ parts that they need. */
    Steps next;
    Vec(Branch *) branches; /* A source has these in place of `next`. */
    Vec(Edge *) inputs, outputs;
    bool keeps_unreadable; /* Of a source. */
};

typedef struct Plan {
    const Graph *graph;
    const bool *is_live; /* For each node: whether it reaches a sink. */
    Vec(Stage *) stages; /* Each after its inputs, and by pass. */
    Vec(Edge *) edges;
    Nodes lookups;      /* By slot. */
    Nodes late_windows; /* By slot: the windows whose late rows are counted for a warning. */
} Plan;

/* The graph has no errors. What reaches no sink is left out. */
const Plan *plan_graph(df_arena *arena, const Graph *graph, Folder *folder);

/* Whether a node of that kind takes the rows of `node`, and reaches a sink. */
bool plan_has_consumer(const Plan *plan, const Node *node, NodeKind kind);
