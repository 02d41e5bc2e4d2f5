/* The graph, cut into stages. A stage runs a tree of fused steps; an edge carries batches from one stage to another.
 * The plan decides everything, so that emitters only print. */
#pragma once

#include <dflow/job.h>

#include "compiler/graph/fold.h"
#include "compiler/plan/flow.h"

typedef enum StepKind {
    STEP_TRANSFORM,  /* `map`, `filter`, `flatMap` or `filterMap`. */
    STEP_CHANGES,    /* `changes`, or a sink that writes them. */
    STEP_EVENT_TIME, /* Ends the first loop of a source. */
    STEP_JUDGE,      /* Finds whether a row is late for a window or `ordered`, and which of its windows are open. */
    STEP_LOOKUP,
    /* These end a chain. */
    STEP_SEND,        /* Writes the row to `edge`. */
    STEP_SEND_KEYED,  /* Writes it, with its key, for a keyed operator. */
    STEP_COMBINE,     /* Adds it to a partial aggregate on `edge`. */
    STEP_ENCODE,      /* Writes it to `edge` in a sink's format. */
    STEP_SEND_CHANGE, /* The same, or as it is, with its key and whether it leaves: see dflow/changes.h. */
    STEP_FILL,        /* Adds it to the table of a lookup. */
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
    bool in_order, is_passive;
    uint32_t branch;
    IrLambda key; /* Of the rows, where they go by key. A hashed edge without one goes by the whole row. */
} Edge;

/* How a row and its `op` are put together. */
typedef enum ChangeShape { CHANGE_NESTED, CHANGE_FLAT, CHANGE_TEXT } ChangeShape;

struct Step {
    StepKind kind;
    const Node *node; /* For STEP_SEND, the one that the rows are sent to. */
    const Type *row;  /* What it takes. */
    unsigned stamp;   /* The DF_STAMP_ parts that it and the steps after it read. */
    bool is_called;   /* It is a function of its own, not inlined into the step before. */
    Steps next;
    Steps late; /* Of STEP_JUDGE. */
    const Edge *edge;
    int slot;       /* A lookup's table, or a count of late rows, among the job's; or DF_NO_SLOT. */
    uint32_t input; /* Of STEP_SEND_KEYED: which of the operator's. */
    bool retracts;  /* Of STEP_CHANGES and STEP_SEND_CHANGE. */
    /* Of STEP_CHANGES. */
    ChangeShape shape;
    const Type *change;
};

/* One way out of a source: see dflow/source.h. */
typedef struct Branch {
    df_branch_kind kind;
    const Node *node; /* The source, its `rejected`, or an `eventTime`. */
    Step *first_loop; /* The steps up to that `eventTime`, in a line. */
    Steps next;
    const Step *early_filter, *early_lookup; /* Among `next`, or NULL: see selection.h. */
} Branch;

/* A fixed number, or one computed at launch, or with neither the job's. */
typedef struct Parallelism {
    int64_t fixed;
    const IrExpr *computed;
} Parallelism;

typedef enum StageKind { STAGE_SOURCE, STAGE_ROWS, STAGE_AGGREGATE, STAGE_KEYED, STAGE_SORT, STAGE_SINK } StageKind;

/* The df_operators of dflow/keyed.h. */
typedef enum KeyedKind {
    KEYED_ORDERED,
    KEYED_DEDUPE,
    KEYED_LATEST,
    KEYED_RUNNING,
    KEYED_CHANGING_GROUPS,
    KEYED_UPSERTS,
    KEYED_FINAL_ROWS,
    KEYED_SESSIONS,
    KEYED_COUNTING_WINDOWS,
    KEYED_JOIN,
    KEYED_SESSION_JOIN,
    KEYED_INTERVAL_JOIN,
    KEYED_AS_OF_JOIN,
    KEYED_CHANGING_LOOKUP,
    KEYED_USER_OPERATOR,
} KeyedKind;

typedef struct KeyedInput {
    const Type *row;
    IrLambda key; /* Its body is NULL if all rows go to one instance, or each is its own key. */
    bool retracts, keeps_unmatched, has_late_output, has_tombstones;
} KeyedInput;

typedef struct Keyed {
    KeyedKind kind;
    const Type *key;   /* NULL if all rows go to one instance. */
    bool matches_keys; /* It is a join, so null is no key. */
    Vec(KeyedInput) inputs;
    const Node *window; /* NULL if it has none. */
    bool is_changing, is_timed, in_time_order, ties_by_value;
    const Stage *reader;
    Steps late;
    int late_slot;
} Keyed;

struct Stage {
    StageKind kind;
    uint32_t id, pass;
    const Node *node;
    const char *state_id; /* As `df_stage_plan.id`. */
    Parallelism parallelism;
    const Type *row; /* What it hands to its steps. */
    unsigned stamp;  /* The DF_STAMP_ parts that its rows must come with. */
    Steps next;
    Vec(Branch *) branches; /* A source has these in place of `next`. */
    Vec(Edge *) inputs, outputs;
    bool keeps_unreadable; /* Of a source. */
    bool has_changes;      /* Of a sink. */
    bool deletes;          /* A sink that takes each row apart, and is given deletions. */
    Keyed keyed;
};

typedef struct LookupTable {
    const Type *row;
    const Stage *reader; /* The source whose rows fill it in the order read, if they do. */
} LookupTable;

typedef struct Plan {
    const Graph *graph;
    const Flow *flows;   /* By node. */
    Vec(Stage *) stages; /* Each after its inputs, and by pass. */
    Vec(Edge *) edges;
    Vec(LookupTable) lookups; /* By slot. */
    Nodes late_judges;        /* By slot: the nodes whose late rows are counted for a warning. */
    bool is_endless;
} Plan;

/* The graph has no errors. What reaches no sink is left out. */
const Plan *plan_graph(df_arena *arena, const Graph *graph, Folder *folder);

static inline const Flow *flow_of(const Plan *plan, const Node *node) { return &plan->flows[node->id]; }

/* A keyed stage that the plan has added for a node, whose arguments are not for it. */
static inline bool stage_is_helper(const Stage *stage) {
    return stage->keyed.kind == KEYED_FINAL_ROWS || node_is_connector(stage->node);
}

/* A `latest` that the plan has put before a sink. */
static inline bool stage_settles_keys(const Stage *stage) {
    return stage->kind == STAGE_KEYED && stage->keyed.kind == KEYED_LATEST && stage->node->kind == NODE_SINK;
}

/* Whether a node of that kind takes the rows of `node`, and reaches a sink. */
bool plan_has_consumer(const Plan *plan, const Node *node, NodeKind kind);
