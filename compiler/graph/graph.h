/* The pipeline after elaboration. Rules, the planner and the emitters read it; nothing changes it. */
#pragma once

#include "compiler/graph/ir.h"

/* A value that is fixed at launch: it reads only globals. Defaults are filled in. */
typedef struct Argument {
    const char *name;
    const IrExpr *value;
} Argument;

/* A call of a built-in that configures something: an operator, a connector, a format, a kind of window. */
typedef struct Builtin {
    const char *name;   /* As in stdlib/: "fromFile", "csv", "tumbling". NULL where there is none. */
    const char *symbol; /* What stands for a connector or format in the runtime. NULL while it has nothing. */
    Span span;
    Vec(Argument) arguments;
} Builtin;

/* NULL if there is no such argument or it is a literal null. */
const IrExpr *builtin_argument(const Builtin *builtin, const char *name);

/* What stdlib/ declares of a connector, for the arguments that it was given. */
typedef struct ConnectorTraits {
    bool bounded, replayable, parallel; /* A source's. */
    bool transactional, takes_tables;   /* A sink's. */
    bool waits_for_end;                 /* A sink that writes nothing until its input ends. */
} ConnectorTraits;

/* One aggregator, instantiated for one call. Its `const` arguments are written into its bodies. */
typedef struct AggregatorCall {
    const char *name;
    bool is_library;
    Span span;
    const IrExpr *where; /* Over the aggregation's row, as the arguments are. NULL for every row. */
    IrExprs arguments;   /* Where one is optional and its parameter is not, null skips the row. */
    IrLocals parameters;
    const IrLocal *state, *other; /* Records of the state variables: its own, and the one to merge in. */
    const IrExpr *initial;
    const IrExpr *add, *merge, *remove; /* Blocks. `remove` may be NULL. */
    const IrExpr *result, *empty;       /* Of the type of `value`. `empty` is NULL only if no row can be skipped. */
    const IrLocal *value;
} AggregatorCall;

typedef struct Aggregation {
    const IrLocal *row;
    Vec(AggregatorCall) calls;
    const IrLocal *key;                       /* Of type `{}` without `keyBy`. */
    const IrLocal *window_start, *window_end; /* NULL but for time windows. */
    const IrExpr *output;                     /* The whole row, from those three and each call's `value`. */
} Aggregation;

typedef enum NodeKind {
    NODE_SOURCE,
    NODE_REJECTED, /* Its input is a source. */
    NODE_MAP,
    NODE_FILTER,
    NODE_FLAT_MAP,
    NODE_FILTER_MAP,
    NODE_UNION,      /* Its inputs all have its row type. */
    NODE_EVENT_TIME, /* `eventTime` or `processingTime`. */
    NODE_KEY_BY,
    NODE_PARTITION, /* `rebalance`, `rescale`, `broadcast` or `newChain`. */
    NODE_WINDOW,
    NODE_LATE, /* Its input is the node that finds rows late. */
    NODE_AGGREGATE,
    NODE_LOOKUP, /* Its rows are { left, right }, with `right` optional for `leftLookup`. */
    NODE_JOIN,
    NODE_AS_OF_JOIN,
    NODE_RUNNING,
    NODE_ORDERED,
    NODE_DEDUPE,
    NODE_LATEST,
    NODE_CHANGES,
    NODE_OPERATOR,
    NODE_SINK,
} NodeKind;

/* The `source`, `let` or `sink` that a node stands in. */
typedef struct Declaration {
    const char *name;
    Span span;
} Declaration;

typedef struct Node Node;
typedef Vec(const Node *) Nodes;

struct Node {
    NodeKind kind;
    uint32_t id; /* Its place in the graph. */
    const Declaration *declaration;
    Builtin call; /* `call.span` is the node's place in the user's source. */
    Nodes inputs, consumers;

    const Type *row;
    bool is_table;
    IrLambda key; /* Over this node's own rows, where they are keyed; otherwise its body is NULL. */

    /* Over the first input's rows: a map's function, a filter's test, the time of `eventTime`, a sink's `orderBy`, or a
     * lookup's `on`. The last has the type of `right_key`, but either may be optional. */
    IrLambda function;
    IrLambda right_key; /* Of a lookup, over its second input's rows. */
    Builtin window;     /* Of NODE_WINDOW. */
    Builtin format;     /* Of a source or sink. */
    ConnectorTraits traits;
    const Aggregation *aggregation;

    const IrExpr *parallelism; /* NULL unless set. */
    Span parallelism_span;
    const char *uid;
};

/* What stdlib/ demands of a call's arguments, where they are fixed at launch. Those that the compiler can compute are
 * findings; the rest are checked by the job. */
typedef struct Requirement {
    Span span;
    const IrExpr *condition, *message;
} Requirement;

typedef struct Graph {
    Types *types;
    const SourceFile *file;
    Nodes nodes;                   /* Each after its inputs. */
    Vec(const IrGlobal *) globals; /* Each after those that it reads. */
    Vec(Requirement) requirements;
    Builtin job; /* Only the settings that were written. */
} Graph;
